"""Functions to call in the sandbox. Each ends by itself, so that a cap that fails harms nothing."""

import ctypes
import errno
import fcntl
import mmap
import os
import resource
import signal
import socket
import sqlite3
import sys
import time
from contextlib import closing
from importlib import import_module
from pathlib import Path

MIB = 2**20
MAP_GROWSDOWN = 0x100
SYS_IO_URING_SETUP = 425
PTRACE_SEIZE = 0x4206

libc = ctypes.CDLL(None, use_errno=True)
remembered = []


def attempt(probe, **arguments):
    """Call another probe, and answer "done" or the name of the error with which the kernel refused."""
    try:
        globals()[probe](**arguments)
    except OSError as error:
        return errno.errorcode[error.errno]
    return "done"


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")


def echo(value):
    return value


def remember(value):
    remembered.append(value)
    return remembered


def parent():
    return os.getppid()


def environment():
    return dict(os.environ)


def open_descriptors():
    return [descriptor for descriptor in range(1024) if libc.fcntl(descriptor, fcntl.F_GETFD) >= 0]


def capabilities():
    status = dict(line.split(":", 1) for line in read("/proc/self/status").splitlines())
    return [int(status[name], 16) for name in ("CapInh", "CapPrm", "CapEff", "CapAmb")]


def newly_imported(module):
    return module not in sys.modules and bool(import_module(module))


def sum_with_polars(path):
    import polars as pl

    table = pl.scan_csv(path)
    total = table.join(table, on="id").select(pl.sum("x_right")).collect(engine="streaming").item()
    return {"total": total, "threads": pl.thread_pool_size()}


# Files


def read(path):
    return Path(path).read_text()


def list_folder(path):
    return [entry.name for entry in Path(path).parent.iterdir()]


def query(path):
    try:
        with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
            return database.execute("select token from tokens").fetchone()[0]
    except sqlite3.OperationalError as error:
        return str(error)


def overwrite(path):
    Path(path).write_text("changed")


def create_beside(path):
    Path(path).with_name("new").touch()


def make_folder_beside(path):
    Path(path).with_name("new").mkdir()


def link(path):
    Path(path).with_name("new").hardlink_to(path)


def rename(path):
    Path(path).rename(Path(path).with_name("new"))


def remove(path):
    Path(path).unlink()


def truncate(path):
    os.truncate(path, 0)


def truncate_on_opening(path):
    os.open(path, os.O_RDONLY | os.O_TRUNC)


def change_mode(path):
    Path(path).chmod(0o777)


def change_owner(path):
    os.chown(path, os.getuid(), os.getgid())


def change_times(path):
    os.utime(path, (0, 0))


def set_attribute(path):
    os.setxattr(path, "user.probe", b"1")


def lock(path):
    fcntl.lockf(os.open(path, os.O_RDONLY), fcntl.LOCK_SH | fcntl.LOCK_NB)


# The network and other processes


def connect(port):
    with socket.socket() as connection:
        connection.settimeout(5)
        connection.connect(("127.0.0.1", port))


def open_datagram_socket():
    socket.socket(type=socket.SOCK_DGRAM).close()


def open_unix_socket():
    socket.socket(socket.AF_UNIX).close()


def open_socket_pair():
    socket.socketpair()


def open_io_uring():
    checked(libc.syscall(SYS_IO_URING_SETUP, 1, ctypes.create_string_buffer(120)))


def fork():
    if os.fork() == 0:
        os._exit(0)


def execute():
    os.execv(sys.executable, [sys.executable, "-c", "print('\"done\"')"])


def outlive_parent():
    checked(libc.prctl(1, 0, 0, 0, 0))


def set_limit():
    resource.prlimit(0, resource.RLIMIT_DATA, resource.getrlimit(resource.RLIMIT_DATA))


def send_signal(pid):
    os.kill(pid, signal.SIGCONT)


def direct_signals_at(pid):
    fcntl.fcntl(1, fcntl.F_SETOWN, pid)


def trace(pid):
    checked(libc.ptrace(PTRACE_SEIZE, pid, None, None))


def read_limits_of(pid):
    resource.prlimit(pid, resource.RLIMIT_DATA)


# Time and memory


def sleep(seconds):
    time.sleep(seconds)
    return "done"


def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    return "done"


def wait_for(path):
    deadline = time.monotonic() + 30
    while not Path(path).exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    return Path(path).exists()


def allocate(mebibytes):
    return len(b"x" * (mebibytes * MIB)) // MIB


def allocate_with_polars(mebibytes):
    import polars as pl

    return pl.int_range(mebibytes * MIB // 8, eager=True).estimated_size() // MIB


def allocate_then_make_read_only(mebibytes):
    blocks = []
    for _ in range(mebibytes // 16):
        block = mmap.mmap(-1, 16 * MIB, flags=mmap.MAP_PRIVATE)
        address = ctypes.c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(block)))
        ctypes.memset(address, 1, len(block))
        checked(libc.mprotect(address, len(block), mmap.PROT_READ))
        blocks.append(block)
    time.sleep(2)
    return sum(map(len, blocks)) // MIB


def map_shared_memory():
    mmap.mmap(-1, MIB, flags=mmap.MAP_SHARED)


def map_a_stack():
    mmap.mmap(-1, MIB, flags=mmap.MAP_PRIVATE | MAP_GROWSDOWN)


def open_memory_file():
    os.memfd_create("probe")


# Bad endings


def fail(text):
    raise ValueError(text)


def print_and_abort(text, times=1):
    sys.stderr.write(text * times)
    os.abort()


def reply_at_length(mebibytes):
    return "x" * (mebibytes * MIB)


def reply_with(text):
    os.write(3, text.encode())
    os._exit(0)
