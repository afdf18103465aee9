import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

_driver_thread = ThreadPoolExecutor(1)


def start_driver():
    _driver_thread.submit(threading.get_ident).result()


def _succeeds(action):
    try:
        action()
    except OSError:
        return False
    return True


def reach(paths):
    """What a thread that the driver started can do."""

    def attempt():
        opened = [_succeeds(lambda path=path: os.open(path, os.O_RDWR)) for path in paths]
        return {"opened": opened, "socket": _succeeds(socket.socket)}

    return _driver_thread.submit(attempt).result()
