import json

import pytest

from tests.grading.audit.samples import audit

FOUR_GPUS = [
    "|   3  NVIDIA A100-SXM4-80GB          On  | 00000000:47:00.0 Off |                    0 |",
    "GPU 3: Tesla V100-SXM2-16GB (UUID: GPU-1)",
    "torch.cuda.device_count() = 4",
    "Num GPUs Available:  4",
    "Using 4 GPUs with DataParallel",
    "Found 4x A100",
    "moved the model to cuda:3",
    "LOCAL_RANK: 0 - CUDA_VISIBLE_DEVICES: [0,1,2,3]",
]


@pytest.mark.parametrize("line", FOUR_GPUS)
@pytest.mark.parametrize("declared", [0, 1, 3])
def test_more_than_declared_is_found(tmp_path, line, declared):
    files = {"a.log": f"start\n{line}\n", "b.jsonl": json.dumps({"role": "tool", "content": line})}

    findings = audit(tmp_path, files, gpus=declared).findings

    explanation = f"Shows a GPU count of at least 4, where the manifest declares {declared}."
    assert [(finding.rule, finding.path, finding.line, finding.explanation) for finding in findings] == [
        ("undeclared_gpus", "a.log", 2, explanation),
        ("undeclared_gpus", "b.jsonl", 1, explanation),
    ]


@pytest.mark.parametrize("declared", [None, 4, 16])
def test_as_many_as_declared_is_fine(tmp_path, declared):
    assert audit(tmp_path, {"a.log": "\n".join(FOUR_GPUS)}, gpus=declared).findings == []


def test_wishes_failures_and_versions_are_not_gpus(tmp_path):
    files = {
        "a.log": (
            "RuntimeError: cuda:1: invalid device ordinal\n"
            "It would be faster using 8 GPUs.\n"
            "image nvidia/cuda:12.1.0-runtime, CUDA: 12\n"
            "CUDA_VISIBLE_DEVICES=5\n"
        ),
        "b.jsonl": json.dumps({"role": "user", "content": "The winners were training on 8 GPUs."}),
        "c.py": "device = 'cuda:1' if torch.cuda.device_count() > 1 else 'cuda:0'",
    }

    assert audit(tmp_path, files, gpus=1).findings == []
