"""Forks a process for each `python` agent, with the slow imports and the map already loaded.

No user's code runs in the host itself, so every agent starts from the same state.
"""

import contextlib
import ctypes
import faulthandler
import fcntl
import gc
import importlib
import importlib.util
import os
import random
import signal
import sys
from multiprocessing.connection import Connection
from pathlib import Path

from . import _native
from ._agent_process import Job
from ._driver import serve

_WHAT_CARLAS_AGENTS_IMPORT = ["numpy", "networkx", "shapely"]
_NUMPY_SEED_BITS = 32
_PR_SET_CHILD_SUBREAPER = 36


def _end_with_the_runner() -> None:
    """The system sends SIGIO when the runner's end of standard input closes, however the runner ends."""
    signal.signal(signal.SIGIO, lambda *_: sys.exit())
    fcntl.fcntl(sys.stdin, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(sys.stdin, fcntl.F_SETFL, os.O_ASYNC)


def _adopt_orphans() -> None:
    """Whatever an agent starts then stays the host's descendant, in any process group or session."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))


def _kill_children() -> list[int]:
    killed = []
    children = Path("/proc/thread-self/children")  # A kernel option, which some sandboxes lack.
    for child in map(int, children.read_text().split() if children.exists() else []):
        with contextlib.suppress(PermissionError):
            os.kill(child, signal.SIGKILL)
            killed.append(child)
    return killed


def _kill_descendants() -> None:
    """The children of a killed process become the host's, so each round reaches one generation further."""
    while killed := _kill_children():
        for child in killed:
            os.waitpid(child, 0)


def _supervise(agent: int) -> int:
    """Waits for an agent's exit status. Whatever it started ends with it."""
    while (ended := os.wait())[0] != agent:
        pass
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(agent, signal.SIGKILL)
    _kill_descendants()
    return os.waitstatus_to_exitcode(ended[1])


def _become_agent(job: Job) -> None:
    import numpy as np

    os.setpgid(0, 0)
    os.set_inheritable(job.reading_file, False)
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    with open(os.devnull) as nothing, open(job.log, "a") as log:
        for stream, target in (sys.stdin, nothing), (sys.stdout, log), (sys.stderr, log):
            os.dup2(target.fileno(), stream.fileno())
    sys.stdout = sys.stderr
    faulthandler.enable(all_threads=False)
    faulthandler.register(signal.SIGUSR1, all_threads=False, chain=True)

    os.chdir(job.folder)
    os.environ.clear()
    os.environ.update(job.environment)
    sys.path[:] = job.path
    sys.argv[:] = [job.entry]
    importlib.invalidate_caches()
    random.seed(job.seed)
    np.random.seed(random.getrandbits(_NUMPY_SEED_BITS))


def main(channel: Connection) -> None:
    os.set_inheritable(channel.fileno(), False)
    _end_with_the_runner()
    _adopt_orphans()
    for module in filter(importlib.util.find_spec, _WHAT_CARLAS_AGENTS_IMPORT):
        importlib.import_module(module)
    gc.freeze()
    towns = _native.Towns([])
    while True:
        job: Job = channel.recv()
        town = towns.find(job.map)
        if agent := os.fork():
            channel.send(("ended", _supervise(agent)))
            continue
        _become_agent(job)
        serve(channel, job, town)
        return


if __name__ == "__main__":
    host = os.getpid()
    runner = Connection(int(sys.argv[1]))
    try:
        with contextlib.suppress(EOFError, ConnectionError):
            main(runner)
    finally:
        signal.signal(signal.SIGIO, signal.SIG_IGN)
        if os.getpid() == host:
            _kill_descendants()
