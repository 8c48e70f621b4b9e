"""Searching a scenario for cases that fail."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _native
from ._agent_process import close_idle_hosts
from ._options import StrPath, assignments, one_or_many
from ._results import Value, record_of

if TYPE_CHECKING:
    from .dask import Cluster

_BAD_INPUT = 2


@dataclass(frozen=True)
class Finding:
    """An expectation that can be made to fail, and the simplest case found, which is saved as `file`."""

    kind: str
    line: int
    message: str
    file: str
    params: dict[str, Value]
    seed: int
    first_run: int
    failures: int


@dataclass(frozen=True)
class FuzzReport:
    name: str
    runs: int
    passed: int
    failed: int
    untested: int
    invalid: int
    findings: list[Finding]


def fuzz(
    file: StrPath,
    *,
    runs: int = 1000,
    seed: int = 1,
    out: StrPath = "findings",
    params: Mapping[str, object] | None = None,
    agents: Mapping[str, object] | None = None,
    map_path: StrPath | Iterable[StrPath] = (),
    allow_exec: bool = False,
    jobs: int = 0,
    cluster: Cluster | None = None,
) -> list[FuzzReport]:
    """As `roadtest fuzz scenario`, with a report for each scenario in the file. Raises InputError."""
    arguments = ["fuzz", "scenario", "--json=-", f"--runs={runs}", f"--seed={seed}", f"--jobs={jobs}"]
    arguments += [f"--out={os.fspath(out)}"]
    arguments += [f"--set={text}" for text in assignments(params)]
    arguments += [f"--agent={text}" for text in assignments(agents)]
    arguments += [f"--map-path={folder}" for folder in one_or_many(map_path)]
    arguments += ["--allow-exec"] if allow_exec else []
    arguments += ["--dask"] if cluster else []
    try:
        status, output, errors = _native.capture([*arguments, "--", os.fspath(file)], cluster)
    finally:
        close_idle_hosts()
    if status == _BAD_INPUT:
        raise _native.InputError(errors.strip())
    return [
        record_of(FuzzReport, report, findings=[record_of(Finding, one) for one in report["findings"]])
        for report in json.loads(output)["scenarios"]
    ]
