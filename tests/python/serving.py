"""`roadtest serve` in a process of its own, and a client that speaks its protocol byte by byte."""

import os
import signal
import socket
import struct
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import msgpack

SERVE = [sys.executable, "-m", "roadtest", "serve", "--port", "0"]


@cache
def _loopback_only() -> list[str]:
    """What to put before a command to give it no network but loopback, if this machine allows that."""
    prefix = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    return prefix if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else []


def serve(*arguments: str | Path, **environment: str) -> subprocess.CompletedProcess[str]:
    """The client's Traffic Manager listens on every interface, and the client keeps files under HOME."""
    return subprocess.run(
        [*_loopback_only(), *SERVE, *arguments],
        env=os.environ | {"HOME": str(Path.cwd())} | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )


class Server:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.port = int(process.stdout.readline().rsplit(":", 1)[1])

    def stop(self) -> tuple[int, str]:
        self.process.send_signal(signal.SIGTERM)
        output = self.process.communicate(timeout=60)[0]
        return self.process.returncode, output


@contextmanager
def running(*arguments: str | Path) -> Iterator[Server]:
    with subprocess.Popen(
        [*SERVE, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


def request(name: str, *arguments: object, awaited: bool = True) -> bytes:
    return msgpack.packb([0, 7, name, [[not awaited], *arguments]])


class RawClient:
    def __init__(self, server: Server) -> None:
        self.socket = socket.create_connection(("127.0.0.1", server.port), timeout=60)
        self._replies = msgpack.Unpacker()

    def call(self, name: str, *arguments: object, awaited: bool = True) -> Any:
        """Raises RuntimeError for CARLA's error response."""
        self.socket.sendall(request(name, *arguments, awaited=awaited))
        while (reply := next(self._replies, None)) is None:
            received = self.socket.recv(1 << 16)
            assert received, "the server closed the connection"
            self._replies.feed(received)
        kind, id, fault, ((tag, *value),) = reply
        assert (kind, id, fault) == (1, 7, None)
        if tag == 0 and value:
            raise RuntimeError(value[0][0])
        return value[0] if value else None

    def synchronise(self) -> None:
        self.call("set_episode_settings", [True, False, [True, 0.05]])

    def spawn(self, blueprint: str, x: float, y: float = 1.75, **attributes: object) -> list[Any]:
        """The actor's fields, of which the first is its id and the last its token."""
        description = [0, blueprint, [[name, 4, str(value)] for name, value in attributes.items()]]
        return self.call("spawn_actor", description, [[x, y, 0], [0, 0, 0]])

    def subscribe(self, token: bytes) -> socket.socket:
        stream, port = struct.unpack_from("<IH", token)
        self.call("get_sensor_token", stream)
        connection = socket.create_connection(("127.0.0.1", port), timeout=60)
        connection.sendall(token[:4])
        return connection

    def tick(self, count: int = 1) -> None:
        for _ in range(count):
            self.call("tick_cue")


def is_closed_by_peer(connection: socket.socket) -> bool:
    """Reads to the end. It times out if the connection stays open."""
    try:
        while connection.recv(1 << 20):
            pass
    except ConnectionResetError:
        pass
    return True
