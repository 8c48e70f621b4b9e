"""The collision and lane-invasion sensors. Their callbacks run during the tick, on the ticking thread."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .._frames import Event
from ._actors import Actor, Body
from ._enums import LaneChange, LaneMarkingColor
from ._geometry import Transform, Vector3D
from ._map import LaneMarking, marking_type_of
from ._missing import Partial


@dataclass
class SensorData(Partial):
    frame: int
    timestamp: float
    transform: Transform


@dataclass
class CollisionEvent(SensorData):
    """The impulse is in N s, and points from `other_actor`'s origin to `actor`'s."""

    actor: Actor
    other_actor: Actor
    normal_impulse: Vector3D


@dataclass
class LaneInvasionEvent(SensorData):
    """Of each marking, only the type is known."""

    actor: Actor
    crossed_lane_markings: list[LaneMarking]


class Sensor(Actor):
    parent: Body
    _callback: Callable[[Any], object] | None = None

    def listen(self, callback: Callable[[Any], object]) -> None:
        self._callback = callback

    def stop(self) -> None:
        self._callback = None

    def is_listening(self) -> bool:
        return self._callback is not None

    def _sense(self, events: list[Event]) -> None:
        for data in self._measure(events):
            if self._callback is not None and self.is_alive:
                self._callback(data)

    def _measure(self, events: list[Event]) -> Iterator[SensorData]:
        raise NotImplementedError

    def _stamp(self) -> tuple[int, float, Transform]:
        return self._world._snapshot.tick, self._world._snapshot.time, self.get_transform()


class CollisionSensor(Sensor):
    def _measure(self, events: list[Event]) -> Iterator[CollisionEvent]:
        own = self.parent
        for event in events:
            pair = event.actor, event.details.get("other")
            if event.kind != "collision" or own._index not in pair:
                continue
            index = pair[pair[0] == own._index]
            if index is None:
                other = Actor(self._world, 0, "static.unknown", own.get_transform())
                away = own.get_transform().get_forward_vector() * -1
            else:
                other = self._world._bodies[index]
                away = (own.get_location() - other.get_location()).make_unit_vector()
            yield CollisionEvent(*self._stamp(), own, other, away * event.details["impulse"])


class LaneInvasionSensor(Sensor):
    def listen(self, callback: Callable[[Any], object]) -> None:
        self._world._server.watch_lane_invasions(self.parent._index)
        super().listen(callback)

    def _measure(self, events: list[Event]) -> Iterator[LaneInvasionEvent]:
        crossed = [
            LaneMarking(marking_type_of(event.details["mark"]), LaneMarkingColor.Other, LaneChange.NONE, 0.0)
            for event in events
            if event.kind == "lane_invasion" and event.actor == self.parent._index
        ]
        if crossed:
            yield LaneInvasionEvent(*self._stamp(), self.parent, crossed)
