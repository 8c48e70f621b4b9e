"""Traces, CARLA recordings and CSV logs, as NumPy arrays."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _native
from ._frames import ActorInfo, Event, State, Triple
from ._options import StrPath, one_or_many

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_CONTROLS = ["throttle", "brake", "steer", "hand_brake", "reverse", "gear"]
_LIGHT_STATES = ["red", "yellow", "green", "off"]


@dataclass(frozen=True)
class Track:
    """One actor. `track["speed"]` is a column of `states`, which has a record for each of its ticks."""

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
    """Only a CARLA recording needs `map`, for its lights. Raises InputError."""
    import numpy as np  # It takes longer to load than most commands take to run.

    town = None if map is None else _native.Towns(one_or_many(map_path)).find(os.fspath(map))
    raw = _native.read_trace(file, town)
    for warning in raw["warnings"]:
        warnings.warn(warning, stacklevel=2)

    cast = [ActorInfo(*member) for member in raw["cast"]]
    names = _distinct(member.name for member in cast)
    actors = {}
    for name, member, rows in zip(names, cast, raw["tracks"], strict=True):
        states = np.frombuffer(rows, [(column, float) for column in State._fields]).copy()
        if not raw["has_controls"]:
            states[_CONTROLS] = np.nan
        actors[name] = Track(name, member.role, member.blueprint, member.kind, member.half_size, states)

    time = np.frombuffer(raw["times"]).copy()
    columns = np.frombuffer(raw["lights"], np.uint8).reshape(len(time), len(raw["signals"])).T
    lights = {
        signal: np.take(_LIGHT_STATES, column)
        for signal, column in zip(_distinct(raw["signals"]), columns, strict=True)
        if (column != _LIGHT_STATES.index("off")).any()
    }
    events = [_event_of(Event(*event), names) for event in raw["events"]]
    return Trace(raw["title"], raw["map"], time, actors, lights, events)


def _distinct(names: Iterable[str]) -> list[str]:
    """A name that comes again gets `#2` after it."""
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
