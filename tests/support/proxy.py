"""A loopback proxy in front of a test's own server, which can cut the connection."""

import re
import select
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit

_PART_REQUEST = re.compile(rb"PUT /api/v1/uploads/[0-9a-f-]{36}/parts/(\d+)/")


class CuttingProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, server_url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream = ("127.0.0.1", urlsplit(server_url).port)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.reset()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        super().__exit__(*exception)

    def reset(self, cut_after=None):
        """Forget what has passed. One connection is cut once clients have sent so many bytes."""
        self.sent, self.cut_after = bytearray(), cut_after

    @property
    def parts_sent(self):
        """The numbers of the parts that clients began to send."""
        return [int(number) for number in _PART_REQUEST.findall(self.sent)]

    def lets_through(self, data):
        self.sent += data
        if self.cut_after is None or len(self.sent) <= self.cut_after:
            return True
        self.cut_after = None
        return False


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(self.server.upstream) as upstream, suppress(ConnectionError):
            while True:
                source = select.select([self.request, upstream], [], [])[0][0]
                data = source.recv(16384)
                if not data or (source is self.request and not self.server.lets_through(data)):
                    return
                (upstream if source is self.request else self.request).sendall(data)
