"""The timing and the result rows that all comparisons share."""

import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

REPEATS = 3


class Row(NamedTuple):
    """One task timed in a peer tool and in roadtest. Times are in seconds for doing it once."""

    work: str
    peer: str
    peer_time: float
    our_time: float
    target_ratio: float


@dataclass
class Comparison:
    """The rows that could be measured, and the peer tools that were missing for the other rows."""

    rows: list[Row] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


class Cost(NamedTuple):
    cpu: float
    wall: float


def cost_of(command: Sequence[str | Path]) -> Cost:
    """The CPU time of the whole process, which must succeed."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start)


def least_costs(*commands: Sequence[str | Path]) -> list[Cost]:
    """The best of several runs of each task. The tasks alternate, so that machine load affects all alike."""
    rounds = [[cost_of(command) for command in commands] for _ in range(REPEATS)]
    return [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]
