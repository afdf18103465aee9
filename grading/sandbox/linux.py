"""The Linux process controls that the standard library does not wrap."""

import ctypes
import os
import signal

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_NAME = 15
PR_GET_NAME = 16
PR_GET_SECCOMP = 21
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38

_CAPABILITY_VERSION_3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


def syscall(number: int, *arguments: int | bytes | None) -> int:
    return _call("syscall", number, *arguments)


def prctl(option: int, value: int = 0) -> int:
    return _call("prctl", option, value, 0, 0, 0)


def drop_privileges() -> None:
    """Give up root's capabilities and every way of regaining them."""
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    empty_sets = (ctypes.c_uint32 * 6)()
    _call("capset", header, empty_sets)
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    # A core dump holds labels, and RLIMIT_CORE does not stop one that is piped to a crash reporter.
    prctl(PR_SET_DUMPABLE, 0)


def die_with_parent(parent_pid: int) -> None:
    """Have the kernel kill this process when the thread that forked it ends: use it from a main thread."""
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent_pid:
        os.kill(os.getpid(), signal.SIGKILL)


def _call(function: str, *arguments: object) -> int:
    # Variadic C functions read whole registers, whereas ctypes would pass a 32-bit int.
    widened = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = getattr(_libc, function)(*widened)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{function}: {os.strerror(code)}")
    return result
