"""The system calls that a sandboxed process may make: enough to read files and compute on threads."""

import ctypes
import errno
import fcntl
import mmap
import os
import struct
import termios
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

from grading.sandbox import linux

_CLONE_THREAD = 0x10000
_MAP_GROWSDOWN = 0x100
_MAP_HUGETLB = 0x40000
_EVERY_BIT = 2**64 - 1
_SET_MODE_FILTER = _FLAG_TSYNC = 1
_INSTRUCTION = struct.Struct("HBBI")
_OWN_PID = 0x7EADBEEF
"""Stands in the compiled filter for the child's id. It is above any that Linux gives out."""

_ALWAYS_ALLOWED = {
    "descriptors": "close dup dup2 dup3 lseek pread64 preadv read readv write writev",
    "metadata": "access faccessat faccessat2 fadvise64 fstat getcwd getdents64 lstat newfstatat readlink "
    "readlinkat stat statx",
    "memory": "brk madvise mprotect mremap munmap",
    "threads": "exit exit_group futex membarrier rseq sched_getaffinity sched_yield set_robust_list",
    "signals": "restart_syscall rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack",
    "waiting": "clock_nanosleep epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd2 nanosleep poll "
    "ppoll pselect6 select",
    "enquiries": "clock_getres clock_gettime getcpu getegid geteuid getgid getpid getppid getrandom "
    "getrlimit getrusage gettid gettimeofday getuid sysinfo time times uname",
}


class _Argument(NamedTuple):
    """Holds when the masked bits of the argument at this position equal the value."""

    position: int
    value: int
    mask: int = _EVERY_BIT


@cache
def is_available() -> bool:
    try:
        import_module("pyseccomp")  # RuntimeError where libseccomp is absent
        linux.prctl(linux.PR_GET_SECCOMP)
    except (ImportError, OSError, RuntimeError):
        return False
    return True


@cache
def compiled(*, for_device: bool) -> bytes:
    """The filter as BPF. Compiling takes longer than most calls, so the fork server does it once."""
    import pyseccomp

    # On ENOSYS libraries fall back to an older call: notably from clone3, whose flags no filter can read.
    allowed = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.ENOSYS))
    allowed.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)
    for name, conditions in (*(_device_rules() if for_device else ()), *_rules()):
        comparisons = (
            pyseccomp.Arg(position, pyseccomp.MASKED_EQ, mask, value) for position, value, mask in conditions
        )
        allowed.add_rule(pyseccomp.ALLOW, name, *comparisons)
    with os.fdopen(os.memfd_create("filter"), "r+b") as program:
        allowed.export_bpf(program)
        program.seek(0)
        return program.read()


@cache
def _syscall_number() -> int:
    import pyseccomp

    return int(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "seccomp"))


def restrict(*, for_device: bool = False) -> None:
    """Applies to every thread, since a device's driver has started some by now."""
    instructions = [
        _INSTRUCTION.pack(*operation, os.getpid() if constant == _OWN_PID else constant)
        for *operation, constant in _INSTRUCTION.iter_unpack(compiled(for_device=for_device))
    ]
    program = ctypes.create_string_buffer(b"".join(instructions))
    header = struct.pack("HP", len(instructions), ctypes.addressof(program))
    if linux.syscall(_syscall_number(), _SET_MODE_FILTER, _FLAG_TSYNC, header):
        raise PermissionError("A thread could not take the filter.")


def _device_rules() -> Iterator[tuple[str, list[_Argument]]]:
    """A driver opens its nodes again as it goes. Landlock says which."""
    for name in ("ioctl", "mmap", "get_mempolicy", "mbind", "set_mempolicy", "pipe2"):
        yield name, []
    yield "openat", [_Argument(2, os.O_RDWR, mask=os.O_ACCMODE | os.O_CREAT | os.O_TRUNC)]


def _rules() -> Iterator[tuple[str, list[_Argument]]]:
    for names in _ALWAYS_ALLOWED.values():
        for name in names.split():
            yield name, []

    # Before its third version, Landlock lets O_TRUNC empty a file that is opened for reading.
    writing = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC
    yield "open", [_Argument(1, 0, mask=writing)]
    yield "openat", [_Argument(2, 0, mask=writing)]

    # RLIMIT_DATA counts neither stacks nor shared memory, so only files may be mapped as shared.
    uncounted = _MAP_GROWSDOWN | _MAP_HUGETLB
    yield "mmap", [_Argument(3, 0, mask=uncounted | mmap.MAP_SHARED)]
    yield "mmap", [_Argument(3, 0, mask=uncounted | mmap.MAP_ANONYMOUS)]

    yield "clone", [_Argument(0, _CLONE_THREAD, mask=_CLONE_THREAD)]
    yield "prlimit64", [_Argument(0, 0), _Argument(2, 0)]  # our own limits, and no new value
    for name in ("kill", "tgkill"):  # abort() signals its own process
        yield name, [_Argument(0, _OWN_PID)]
    for option in (linux.PR_SET_NAME, linux.PR_GET_NAME):
        yield "prctl", [_Argument(0, option)]

    # Left out: F_SETOWN, which signals other processes, and locks and leases, which block them.
    for command in (fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL):
        yield "fcntl", [_Argument(1, command)]
    for request in (termios.FIOCLEX, termios.FIONBIO):
        yield "ioctl", [_Argument(1, request)]
