"""A map's signals, and the places where each applies."""

from __future__ import annotations

import heapq
from collections import defaultdict
from typing import TYPE_CHECKING, Any, NamedTuple

from ._enums import LandmarkOrientation
from ._geometry import Transform, transform_of
from ._missing import Partial

if TYPE_CHECKING:
    from ._map import Id, Map, Place, Waypoint


class Signal(NamedTuple):
    kind: str
    pose: tuple[float, float, float, float, float]
    speed_limit: float
    controller: int | None
    is_object: bool
    facts: dict[str, Any]
    placements: list[Any]


class Placement(NamedTuple):
    signal: Signal
    road: Id
    s: float
    t: float
    orientation: LandmarkOrientation
    validities: list[tuple[int, int]]


class Landmark(Partial):
    """A signal or a signal reference. `waypoint` and `distance` are set only by a search from a waypoint."""

    id: str
    name: str
    type: str
    sub_type: str
    country: str
    value: float
    unit: str
    text: str
    is_dynamic: bool
    height: float
    width: float
    z_offset: float
    h_offset: float
    pitch: float
    roll: float

    def __init__(self, placement: Placement, waypoint: Waypoint | None = None, distance: float = 0.0) -> None:
        self._signal, self.road_id, self.s, self.t, self.orientation, self._validities = placement
        vars(self).update(self._signal.facts)
        if self._signal.is_object:
            # CARLA gives every such sign this unit, although its value is in km/h.
            self.unit, self.text = "mph", self.sub_type
        self.waypoint = waypoint
        self.distance = distance

    @property
    def transform(self) -> Transform:
        return transform_of(*self._signal.pose)

    def get_lane_validities(self) -> list[tuple[int, int]]:
        return list(self._validities)


class Signals:
    def __init__(self, map: Map) -> None:
        self._map = map
        self.all = [Signal(*signal) for signal in map._town.signals()]
        self._by_road: dict[Id, list[Placement]] = defaultdict(list)
        roads = {str(road): road for road in map._roads}
        for signal in self.all:
            for text, s, t, facing, validities in signal.placements:
                road, orientation = roads.get(text, text), LandmarkOrientation(facing)
                if validities and set(validities) == {(0, 0)}:
                    continue
                lanes = validities or self._default_lanes(signal, road, s, orientation)
                self._by_road[road].append(Placement(signal, road, s, t, orientation, lanes))

    def landmarks(self) -> list[Landmark]:
        return [Landmark(placement) for placements in self._by_road.values() for placement in placements]

    def ahead_of(self, start: Place, reach: float, stop_at_junction: bool) -> list[Landmark]:
        """The landmarks ahead on every branch, nearest first."""
        lanes = self._map._lanes
        found: dict[int, Landmark] = {}
        entered = set()
        queue = [(0.0, *start)]
        while queue:
            so_far, index, s = heapq.heappop(queue)
            lane = lanes[index]
            for placement in self._by_road.get(lane.road, []):
                distance = so_far + abs(placement.s - s)
                valid = any(low <= lane.number <= high for low, high in placement.validities)
                if valid and min(s, lane.exit_s) <= placement.s <= max(s, lane.exit_s) and distance <= reach:
                    waypoint = self._map._waypoint((index, placement.s))
                    found.setdefault(id(placement), Landmark(placement, waypoint, distance))
            so_far += abs(lane.exit_s - s)
            for successor in lane.successors if so_far < reach else []:
                if successor not in entered and not (
                    stop_at_junction and lanes[successor].junction is not None
                ):
                    entered.add(successor)
                    heapq.heappush(queue, (so_far, successor, lanes[successor].entry_s))
        return sorted(found.values(), key=lambda landmark: landmark.distance)

    def _default_lanes(
        self, signal: Signal, road: Id, s: float, orientation: LandmarkOrientation
    ) -> list[tuple[int, int]]:
        """The ranges of lane ids that a signal applies to when it has no `<validity>` element."""
        lanes = [self._map._lanes[index] for index, _ in self._map._places_at(road, s)]
        if signal.is_object:
            # RoadRunner's objects have the sign of their lanes' ids as their orientation.
            positive = [lane.number for lane in lanes if lane.number > 0]
            negative = [lane.number for lane in lanes if lane.number < 0]
        else:
            # A <signal> has the direction of its traffic, as OpenDRIVE says and as vehicles obey it.
            positive = [lane.number for lane in lanes if lane.with_s]
            negative = [lane.number for lane in lanes if not lane.with_s]
        sides = {LandmarkOrientation.Positive: [positive], LandmarkOrientation.Negative: [negative]}
        ranges = [(min(side), max(side)) for side in sides.get(orientation, [positive, negative]) if side]
        return sorted(ranges, reverse=True)
