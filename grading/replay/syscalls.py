"""The system calls that reach past namespaces. Any code may run here, so the rest are allowed."""

import errno
import socket
from typing import IO

from grading.replay.plan import ReplayUnavailable

_BEYOND_NAMESPACES = "add_key bpf io_uring_setup keyctl perf_event_open ptrace request_key userfaultfd"
_MEMORY_OF_NO_PROCESS = "memfd_create memfd_secret msgget shmget"


def write_filter(file: IO[bytes], *, watched_by_process: bool) -> None:
    """A watchdog adds up the memory of processes, so under one the code may keep none elsewhere."""
    try:
        import pyseccomp
    except (ImportError, RuntimeError) as error:
        raise ReplayUnavailable("libseccomp is not installed.") from error

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for name in (_BEYOND_NAMESPACES + f" {_MEMORY_OF_NO_PROCESS}" * watched_by_process).split():
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), name)
    # A network namespace does not contain every later family: AF_VSOCK reaches a virtual machine's host.
    later_family = pyseccomp.Arg(0, pyseccomp.GT, socket.AF_NETLINK)
    rules.add_rule(pyseccomp.ERRNO(errno.EAFNOSUPPORT), "socket", later_family)
    rules.export_bpf(file)
    file.seek(0)
