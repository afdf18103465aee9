import pytest

from grading.sandbox import SandboxCrashed
from grading.sandbox.client import MAX_OUTPUT_BYTES

CRASHED = "The sandboxed process ended unexpectedly."


@pytest.mark.parametrize(
    "value", [None, 0.1 + 0.2, {"errors": ["naïve"]}, pytest.param("x" * 3_000_000, id="long")]
)
def test_arguments_and_results_travel_as_json(confined, value):
    assert confined("echo", value=value) == value


def test_each_call_has_a_fresh_process(confined):
    assert [confined("remember", value=value) for value in "ab"] == [["a"], ["b"]]


def test_a_readable_path_need_not_exist(confined, tmp_path):
    path = tmp_path / "absent.csv"

    assert confined("attempt", probe="read", path=str(path), readable=[path]) == "ENOENT"


@pytest.mark.parametrize(
    ("probe", "arguments", "detail"),
    [
        ("fail", {"text": "the label is oak"}, "ValueError: the label is oak"),
        ("fail", {"text": "memory allocation of 8 bytes failed"}, "ValueError: memory allocation"),
        ("print_and_abort", {"text": "the label is oak"}, "Killed by signal 6.\nthe label is oak"),
        ("no_such_function", {}, "AttributeError"),
        ("reply_at_length", {"mebibytes": 17}, "The reply is over 16 MiB."),
        ("reply_with", {"text": "oak"}, "The reply is not JSON."),
        ("reply_with", {"text": "[" * 100_000}, "The reply is not JSON."),
    ],
)
def test_a_crash_is_explained_to_the_operator_alone(confined, probe, arguments, detail):
    with pytest.raises(SandboxCrashed) as caught:
        confined(probe, **arguments)

    assert str(caught.value) == CRASHED
    assert detail in caught.value.detail
    assert confined("echo", value="next") == "next"


def test_only_the_end_of_a_flood_of_output_is_kept(confined):
    with pytest.raises(SandboxCrashed) as caught:
        confined("print_and_abort", text="x", times=5_000_000)

    assert caught.value.detail == "Killed by signal 6.\n" + "x" * MAX_OUTPUT_BYTES
