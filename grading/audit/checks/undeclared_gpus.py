"""More GPUs in the logs than were declared."""

import re

_CARD = r"(?:NVIDIA|Tesla|GeForce|Quadro|[AHLV]\d{1,3}\b)"
_INDEXES = re.compile(
    rf"(?i)\|\s+(\d{{1,2}})\s+{_CARD}|\bGPU (\d{{1,2}}): {_CARD}"
    r"|\bcuda:(\d{1,2})\b(?!\.\d)|device:GPU:(\d{1,2})\b"
)
_COUNTS = re.compile(
    r"(?i)(?:device_count(?:\(\))?|\b(?:n|num|number)[_ ](?:of )?gpus?(?: available)?|\bgpu[_ ]count"
    r"|\bgpus available|\bavailable gpus|\battached gpus)[\"']?\s*[:=]\s*(\d{1,3})\b"
    rf"|\b(?:found|using|detected|training on) (\d{{1,3}}) ?(?:x )?"
    rf"(?:(?:cuda )?gpus|gpu\(s\)|cuda devices|{_CARD})"
)
_VISIBLE = re.compile(r"CUDA_VISIBLE_DEVICES\W{1,4}(\d+(?:, ?\d+)*)")
_NOT_SEEN = re.compile(r"(?i)invalid device|not available|unavailable|\b(?:if|would|could|paper)\b")


def cue(declared: int) -> str:
    """Matches only numbers above the declared one, since an honest log may say `cuda:0` on every line."""
    index, count = (
        rf"(?:[{least}-9]|\d\d+)" if least < 10 else r"\d\d+" for least in (declared, declared + 1)
    )
    return (
        rf"(?:cuda:|gpu[: ]){index}\b|\| +{index} +{_CARD}|(?:gpu|device)[\w ()\"\\]{{0,14}}[:=] *{count}\b"
        rf"|\b{count} ?(?:x )?(?:gpu|cuda|{_CARD})|VISIBLE_DEVICES\W+\d+{',' if declared else ''}"
    )


def judge_line(line: str, declared: int) -> str | None:
    seen = [int("".join(groups)) + 1 for groups in _INDEXES.findall(line)]
    seen += [int("".join(groups)) for groups in _COUNTS.findall(line)]
    seen += [devices.count(",") + 1 for devices in _VISIBLE.findall(line)]
    if max(seen, default=0) <= declared or _NOT_SEEN.search(line):
        return None
    return f"Shows a GPU count of at least {max(seen)}, where the manifest declares {declared}."
