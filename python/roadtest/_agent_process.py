"""The runner's side of a `python` agent.

Each agent gets a fresh process, which a host forks. So a crash or a hang ends only its own case, agents run
in parallel, and no module's state, `random` included, passes from one case to the next. The agent reads the
world from snapshots that come with each call, and calls back here to change it.
"""

import atexit
import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Sequence
from contextvars import ContextVar
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from . import _native, _reading_file
from ._frames import ActorDescription, Snapshot
from ._warnings import WarnOnce

PACKAGE = Path(__file__).parent

extra_path: ContextVar[Sequence[str]] = ContextVar("extra_path", default=())
"""Where else agents find modules. A Dask worker points it at the folders that it was sent."""

_HOST_START_SECONDS = 60
_GRACE_SECONDS = 2
_OUTPUT_SHOWN = 4000

_warn_once = WarnOnce()
"""Shared by all cases, so that a sweep gives one warning for each agent."""


class Job(NamedTuple):
    """All that a host needs to start one agent."""

    map: str
    vehicle: int
    entry: str
    folder: str
    options: str
    seed: str
    path: list[str]
    environment: dict[str, str]
    log: str
    reading_file: int


class _Host:
    """A process that runs `_agent_host`. It ends, with its agent, when its standard input closes."""

    def __init__(self) -> None:
        self.channel, theirs = Pipe()
        self.reading_file = tempfile.TemporaryFile(prefix="roadtest-")  # noqa: SIM115
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "roadtest._agent_host", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno(), self.reading_file.fileno()],
                cwd=PACKAGE.parent,
                env={**os.environ, "PYTHONHASHSEED": "0"},
                start_new_session=True,
            )

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        self.channel.close()
        self.reading_file.close()
        self._process.communicate()


_idle_hosts: deque[_Host] = deque()


def _take_idle_host() -> _Host | None:
    with contextlib.suppress(IndexError):
        while not (host := _idle_hosts.pop()).is_alive():
            host.close()
        return host
    return None


@atexit.register
def close_idle_hosts() -> None:
    while host := _take_idle_host():
        host.close()


os.register_at_fork(after_in_child=_idle_hosts.clear)


class AgentProcess:
    """Any call raises AgentFailure when the agent raises, ends or takes too long."""

    def __init__(
        self,
        server: _native.Server,
        map: str,
        vehicle: int,
        entry: str,
        folder: Path,
        options: str,
        seed: int,
        timeout: float,
    ) -> None:
        self.done = False
        self._server = server
        self._entry = entry
        self._timeout = timeout
        self._was_refused_weather = False
        self._snapshot = Snapshot(*server.snapshot())
        self._name = ActorDescription(*server.describe([vehicle])[0]).name
        self._log = tempfile.NamedTemporaryFile("r", errors="replace", prefix="roadtest-")  # noqa: SIM115
        self._host: _Host | None = _take_idle_host() or _Host()
        self._channel = self._host.channel
        self._reading_file = self._host.reading_file.fileno()

        path = [os.path.abspath(place) for place in [str(folder), *sys.path, *extra_path.get()]]
        job = Job(
            map,
            vehicle,
            entry,
            path[0],
            options,
            f"{seed} {self._name}",
            path,
            dict(os.environ),
            self._log.name,
            self._reading_file,
        )
        self._pid: int | None = None
        self._pid = self._exchange(job, _HOST_START_SECONDS)
        self.call("start")

    def call(self, method: str, *arguments: object) -> object:
        """Calls a method of the agent's `Driver`."""
        self._snapshot = Snapshot(*self._server.snapshot())
        answer, self.done = self._exchange((method, arguments, tuple(self._snapshot)), self._timeout)
        return answer

    def close(self) -> None:
        """Lets the agent's process end as a program does, and passes on what it printed."""
        if self._host is None:
            return
        if self._has_ended(ask_to_end=True):
            os.ftruncate(self._reading_file, 0)
            _idle_hosts.append(self._host)
        else:
            self._host.close()
        self._host = None
        with self._log:
            sys.stderr.writelines(map(_for_log, self._log))
        self._warn_of_weather()

    def _warn_of_weather(self) -> None:
        agent = f"the Python agent {Path(self._entry).name} that drives {self._name}"
        if self._was_refused_weather:
            _warn_once(
                f"{agent} called set_weather, which has no effect: the scenario's weather stays", "roadtest"
            )
        if self._server.has_missed_weather():
            _warn_once(f"{agent} read no RGB image, so the scenario's weather does not test it", "roadtest")

    def _exchange(self, message: object, seconds: float) -> Any:
        deadline = time.monotonic() + seconds
        sensors_read: set[int] = set()
        try:
            self._channel.send(message)
            while (left := deadline - time.monotonic()) > 0 and self._channel.poll(left):
                match self._channel.recv():
                    case "answer", answer:
                        return answer
                    case "request", method, arguments:
                        asked = time.monotonic()
                        self._channel.send(self._serve(method, arguments))
                        # A sensor's first reading in a call is the runner's work, and not the agent's.
                        if method == "read_sensors" and not sensors_read.issuperset(arguments[0]):
                            sensors_read.update(arguments[0])
                            deadline += time.monotonic() - asked
                    case "fault", what:
                        self._fail(what)
                    case "ended", status:
                        self._fail(_ending(status))
        except (EOFError, OSError):
            self._fail("lost its process")
        except KeyboardInterrupt:
            self._abandon()
            raise
        if self._pid is not None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGUSR1)  # It prints its stack, and ends.
            self._has_ended(ask_to_end=False)
        return self._fail(f"did not answer within {seconds:g} s")

    def _serve(self, method: str, arguments: tuple[object, ...]) -> tuple[object, str | None]:
        try:
            answer = getattr(self._server, method)(*arguments)
            if method == "read_sensors":
                answer = _reading_file.store(self._reading_file, answer)
            elif method == "set_weather" and not answer:
                self._was_refused_weather = True
            return answer, None
        except (_native.InputError, TypeError, IndexError, OSError) as error:
            return None, str(error)

    def _has_ended(self, ask_to_end: bool) -> bool:
        with contextlib.suppress(EOFError, OSError):
            if ask_to_end:
                self._channel.send(None)
            return self._channel.poll(_GRACE_SECONDS) and self._channel.recv()[0] == "ended"
        return False

    def _abandon(self) -> None:
        if self._host is not None:
            self._host.close()
            self._host = None

    def _fail(self, what: str) -> NoReturn:
        self._abandon()
        with self._log:
            output = _tail_of(self._log.name)
        moment = f"at tick {self._snapshot.tick} ({self._snapshot.time:.2f} s)"
        ending = f"\nits output ended with:\n{output}" if output else ""
        raise _native.AgentFailure(f"{moment}, the Python agent that drives {self._name} {what}{ending}")


def _for_log(line: str) -> str:
    """Keeps GitHub Actions from obeying a line that starts with `::`, or that holds `##[`."""
    return ("| " if line.lstrip().startswith("::") else "") + line.replace("##[", "## [")


def _ending(status: int) -> str:
    return (
        f"ended with status {status}"
        if status >= 0
        else f"was killed by signal {-status} ({signal.strsignal(-status)})"
    )


def _tail_of(log: str) -> str:
    """Without roadtest's own frames in a stack dump."""
    with open(log, "rb") as file:
        file.seek(max(0, os.path.getsize(log) - _OUTPUT_SHOWN))
        text = file.read(_OUTPUT_SHOWN).decode(errors="replace")
    lines = text.splitlines(keepends=True)
    ours = f'  File "{PACKAGE}', '  File "<frozen ', "Extension modules:"
    return "".join(line for line in lines if not line.startswith(ours)).strip()
