import pytest

from grading.sandbox import (
    Limits,
    Protections,
    Sandbox,
    SandboxUnavailable,
    TimeLimitExceeded,
    landlock,
    protections,
    seccomp,
)


@pytest.fixture
def bare_kernel(monkeypatch):
    monkeypatch.setattr(landlock, "abi_version", lambda: 0)
    monkeypatch.setattr(seccomp, "is_available", lambda: False)


@pytest.mark.parametrize(
    ("available", "complete", "phrase"),
    [
        (Protections(landlock=True, seccomp=True), True, "confined by Landlock, seccomp"),
        (Protections(landlock=True, seccomp=False), False, "without seccomp"),
        (Protections(landlock=False, seccomp=True), False, "without Landlock"),
        (Protections(landlock=False, seccomp=False), False, "resource limits alone"),
    ],
)
def test_describes_what_is_missing(available, complete, phrase):
    assert available.complete is complete
    assert phrase in available.describe()


@pytest.mark.usefixtures("bare_kernel")
def test_falls_back_to_resource_limits(confined, new_sandbox):
    sandbox = new_sandbox()

    assert protections() == Protections(landlock=False, seccomp=False)
    assert confined("attempt", probe="open_unix_socket", sandbox=sandbox) == "done"
    with pytest.raises(TimeLimitExceeded):
        confined("sleep", seconds=20, limits=Limits(seconds=0.1), sandbox=sandbox)


@pytest.mark.usefixtures("bare_kernel")
def test_refuses_to_fall_back_when_protections_are_required():
    with pytest.raises(SandboxUnavailable, match="resource limits alone"):
        Sandbox([], required=True)
