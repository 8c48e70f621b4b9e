"""Reading traces, CARLA recordings and CSV logs as NumPy arrays, and checking them against expectations."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _native
from ._frames import ActorInfo, Event, State, Triple
from ._options import StrPath, assignments, one_or_many
from ._results import Result, result_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_CONTROLS = ["throttle", "brake", "steer", "hand_brake", "reverse", "gear"]
_LIGHT_STATES = ["red", "yellow", "green", "off"]


@dataclass(frozen=True)
class Track:
    """One actor's trajectory. `states` has a record for each tick; `track["speed"]` gives one column."""

    name: str
    role: str
    blueprint: str
    kind: str
    half_size: Triple
    states: NDArray[np.void]

    def __getitem__(self, column: str) -> NDArray[np.float64]:
        return self.states[column]

    def __len__(self) -> int:
        return len(self.states)


@dataclass(frozen=True)
class TraceEvent:
    time: float
    kind: str
    actor: str | None
    details: dict[str, Any]


@dataclass(frozen=True)
class Trace:
    """`lights` has the state of each light at each entry of `time`, by its OpenDRIVE id."""

    title: str
    map: str
    time: NDArray[np.float64]
    actors: dict[str, Track]
    lights: dict[str, NDArray[np.str_]]
    events: list[TraceEvent]


def read_trace(
    file: StrPath, *, map: StrPath | None = None, map_path: StrPath | Iterable[StrPath] = ()
) -> Trace:
    """Reads a whole trace. `map` is needed only for a CARLA recording's lights. Raises InputError."""
    import numpy as np  # Imported late: NumPy takes longer to load than most commands take to run.

    town = None if map is None else _native.Towns(one_or_many(map_path)).find(os.fspath(map))
    raw = _native.read_trace(file, town)
    for warning in raw["warnings"]:
        warnings.warn(warning, stacklevel=2)

    infos = [ActorInfo(*info) for info in raw["actors"]]
    names = _distinct(info.name for info in infos)
    actors = {}
    for name, info, rows in zip(names, infos, raw["tracks"], strict=True):
        states = np.frombuffer(rows, [(column, float) for column in State._fields]).copy()
        if not raw["has_controls"]:
            states[_CONTROLS] = np.nan
        actors[name] = Track(name, info.role, info.blueprint, info.kind, info.half_size, states)

    time = np.frombuffer(raw["times"]).copy()
    columns = np.frombuffer(raw["lights"], np.uint8).reshape(len(time), len(raw["signals"])).T
    lights = {
        signal: np.take(_LIGHT_STATES, column)
        for signal, column in zip(_distinct(raw["signals"]), columns, strict=True)
        if (column != _LIGHT_STATES.index("off")).any()
    }
    events = [_event_of(Event(*event), names) for event in raw["events"]]
    return Trace(raw["title"], raw["map"], time, actors, lights, events)


def check_trace(
    file: StrPath,
    expect: StrPath,
    *,
    map: StrPath | None = None,
    map_path: StrPath | Iterable[StrPath] = (),
    params: Mapping[str, object] | None = None,
) -> list[Result]:
    """Checks a trace against the expectations in the file `expect`, as `roadtest trace check` does.

    The trace of a run is judged with that run's parameters, except those in `params`. A case that needs data
    or an actor that the trace lacks has the status `error`, and keeps its other verdicts. Raises InputError
    if either file cannot be loaded.
    """
    towns = _native.Towns(one_or_many(map_path))
    results, messages = _native.check_trace(file, expect, os.fspath(map or ""), assignments(params), towns)
    for message in messages:
        warnings.warn(message, stacklevel=2)
    return [result_of(result) for result in results]


def _distinct(names: Iterable[str]) -> list[str]:
    """Makes names unique by appending `#2`, `#3` and so on to repeats."""
    counts: Counter[str] = Counter()
    distinct = []
    for name in names:
        counts[name] += 1
        distinct.append(name if counts[name] == 1 else f"{name}#{counts[name]}")
    return distinct


def _event_of(event: Event, names: list[str]) -> TraceEvent:
    details = {key: value for key, value in event.details.items() if key != "points"}
    if details.get("other") is not None:
        details["other"] = names[details["other"]]
    return TraceEvent(event.time, event.kind, None if event.actor is None else names[event.actor], details)
