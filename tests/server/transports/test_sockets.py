import socket
from types import SimpleNamespace

import pytest

from diktat_server.transports import sockets


@pytest.mark.parametrize(("platform", "reused"), [("linux", True), ("win32", False)])
def test_bind_socket_sets_reuseaddr_except_on_windows(platform, reused, monkeypatch):
    monkeypatch.setattr(sockets, "sys", SimpleNamespace(platform=platform))
    with sockets.bind_socket(sockets.Address("127.0.0.1", 0), "--web") as listener:
        assert bool(listener.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)) is reused
