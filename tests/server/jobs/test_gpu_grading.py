"""array-api-strict's second device stands in for a GPU: NumPy cannot read its arrays."""

from contextlib import closing
from importlib.util import find_spec

import pytest

from grading.devices import Device, find_devices, reserve
from grading.sandbox import Sandbox, protections
from server.jobs.gpu_grading import GpuGrading
from tests.support.bundles import CACTUS, SPOOKY, expected_score, seed_folders

ICECUBE, TWEETS = "icecube-neutrinos-in-deep-ice", "tweet-sentiment-extraction"

pytestmark = pytest.mark.skipif(
    not protections().complete, reason="Lending a device needs Landlock and seccomp"
)


@pytest.fixture
def gpu(tmp_path):
    (tmp_path / "nvidia0").touch()
    return Device(tmp_path / "nvidia0")


@pytest.fixture
def grading(monkeypatch, gpu):
    grading = GpuGrading("array_api_strict", "device1", min_rows=0, devices=[gpu])
    monkeypatch.setattr("server.catalog.judging.gpu_grading", grading)
    return grading


@pytest.fixture
def device_used(import_labels, submit):
    def grade(competition):
        import_labels(competition)
        grade = submit(seed_folders(competition, "good")).attempts.get().grade
        assert grade.score == expected_score(competition, "good")
        return grade.device

    return grade


@pytest.mark.parametrize("competition", [CACTUS, SPOOKY, ICECUBE, "nomad2018-predict-transparent-conductors"])
def test_a_device_gives_the_same_score_and_the_grade_records_it(grading, device_used, competition):
    assert device_used(competition) == "device1: nvidia0"


def test_a_metric_with_no_heavy_kernel_is_recorded_as_the_cpus(grading, device_used):
    assert device_used(TWEETS) == "cpu"


@pytest.mark.parametrize(
    ("name", "value"), [("min_rows", 10**6), ("min_rows", None), ("device_name", "broken")]
)
def test_small_work_and_device_errors_go_to_the_cpu(grading, device_used, name, value):
    setattr(grading, name, value)

    assert device_used(CACTUS) == "cpu"


def test_a_device_in_use_is_not_shared(grading, device_used, gpu):
    with reserve([gpu]):
        assert device_used(CACTUS) == "cpu"


@pytest.mark.parametrize(
    ("library", "device", "gets_work", "grades"),
    [
        ("array_api_strict", "device1", True, True),
        ("array_api_strict", "broken", True, False),
        ("not_installed", "cuda", True, False),
        ("tests.support.single_precision", "device1", False, False),
    ],
)
def test_a_device_is_tested_against_the_cpu_at_start(monkeypatch, gpu, library, device, gets_work, grades):
    sandbox = Sandbox(preload=["grading.engine", "tests.support.single_precision"])
    monkeypatch.setattr("server.jobs.sandbox.shared_sandbox", lambda: sandbox)
    grading = GpuGrading(library, device)

    with closing(sandbox):
        assert (grading.admit([gpu]), grading.devices) == ([gpu] * gets_work, [gpu] * grades)


@pytest.mark.gpu
@pytest.mark.skipif(not (find_devices() and find_spec("torch")), reason="It needs an NVIDIA GPU and PyTorch")
def test_a_real_gpu_agrees_with_the_cpu(monkeypatch, device_used):
    grading = GpuGrading(min_rows=0)
    monkeypatch.setattr("server.catalog.judging.gpu_grading", grading)

    assert grading.admit(find_devices()) == grading.devices != []
    assert device_used(ICECUBE).startswith("cuda: ")
