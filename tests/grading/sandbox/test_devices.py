from grading.sandbox import DeviceAccess, Limits
from tests.grading.sandbox import device_probes


def test_a_lent_device_is_the_only_thing_that_opens_for_writing(complete_protections, sandbox, tmp_path):
    own, other, submission = paths = [tmp_path / name for name in ("nvidia0", "nvidia1", "submission")]
    for path in paths:
        path.touch()
    access = DeviceAccess([str(own)], f"{device_probes.__name__}:start_driver", {})
    arguments = {"paths": [str(own), str(other), str(submission)]}

    def reach(device):
        function = f"{device_probes.__name__}:reach"
        return sandbox.run(
            function, arguments, readable=[submission], limits=Limits(seconds=60), device=device
        )

    assert reach(access) == {"opened": [True, False, False], "socket": False}
    assert reach(None) == {"opened": [False, False, False], "socket": False}
