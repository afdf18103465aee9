import array_api_strict
import numpy as np
import pytest


@pytest.fixture(params=range(10), ids="seed {}".format)
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture(params=["numpy", "strict"])
def to_array(request):
    """The strict arrays allow only what the standard does, and sit on a device that NumPy cannot read."""
    if request.param == "numpy":
        return np.asarray
    return lambda values: array_api_strict.asarray(values, device=array_api_strict.Device("device1"))


@pytest.fixture(params=[12, 2**20], ids=["tiny batches", "one batch"])
def any_batch_size(request, monkeypatch):
    """Tiny batches treat short texts as giant ones are treated."""
    monkeypatch.setattr("grading.metrics.text_batches.BATCH_BYTES", request.param)
