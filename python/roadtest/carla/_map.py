"""The map, its waypoints and its junctions."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from .. import _native
from ._enums import LaneChange, LaneMarkingColor, LaneMarkingType, LaneType, RoadOption
from ._geometry import BoundingBox, Location, Transform, Vector3D, transform_of
from ._landmarks import Landmark, Signals
from ._link_order import LinkOrder
from ._missing import Partial, missing
from ._values import GeoLocation

Place = tuple[int, float]
"""A waypoint in the native module: a lane's index, and the s coordinate along its road."""

Id = int | str
"""CARLA's ids are numbers. OpenDRIVE allows any text, which stays text."""

_SPAWN_HEIGHT = 0.5
# CARLA has no type for these lanes. They are roadway that its routes do not use, as a restricted lane is.
_RESERVED = dict.fromkeys(("bus", "taxi", "hov", "shared"), LaneType.Restricted)
_TYPE_BY_WORD = {kind.name.lower(): kind for kind in LaneType} | _RESERVED
_LANE_TYPES = [_TYPE_BY_WORD.get(word.lower(), LaneType.NONE) for word in _native.LANE_TYPES]
# The lanes whose markings a lane invasion sensor reports.
_MARKED_LANES = (
    LaneType.Driving
    | LaneType.Entry
    | LaneType.Exit
    | LaneType.OnRamp
    | LaneType.OffRamp
    | LaneType.Restricted
    | LaneType.Bidirectional
    | LaneType.Biking
    | LaneType.Parking
)
_MARKING_BY_WORD = {kind.name.lower(): kind for kind in LaneMarkingType}


def id_of(text: str) -> Id:
    return int(text) if text.isdecimal() else text


def marking_type_of(word: str) -> LaneMarkingType:
    return _MARKING_BY_WORD[word.replace(" ", "")]


@cache
def _native_types(wanted: int) -> int:
    return sum(1 << bit for bit, kind in enumerate(_LANE_TYPES) if kind & wanted)


class Lane(NamedTuple):
    """One lane of one section."""

    road: Id
    section: int
    number: int
    type: LaneType
    with_s: bool
    s_min: float
    s_max: float
    junction: Id | None
    left_hand_traffic: bool
    successors: list[int]
    predecessors: list[int]

    @property
    def entry_s(self) -> float:
        return self.s_min if self.with_s else self.s_max

    @property
    def exit_s(self) -> float:
        return self.s_max if self.with_s else self.s_min


@dataclass
class LaneMarking:
    """A lane's road mark.

    As in CARLA, `lane_change` is the same from both sides: OpenDRIVE's `increase` is Right in right-hand
    traffic and Left in left-hand traffic, and `decrease` is the other.
    """

    type: LaneMarkingType
    color: LaneMarkingColor
    lane_change: LaneChange
    width: float

    __hash__ = object.__hash__


def _mirrored(change: LaneChange, mirror: bool) -> LaneChange:
    """Swaps Left and Right, if `mirror` is true."""
    is_one_way = change in (LaneChange.Left, LaneChange.Right)
    return LaneChange(change ^ LaneChange.Both) if mirror and is_one_way else change


class Waypoint(Partial):
    """A point on the centre of a lane."""

    def __init__(self, map: Map, place: Place) -> None:
        self._map = map
        self._place = place
        self._pose = map._town.pose(place)
        self._lane = lane = map._lanes[place[0]]
        self.s = place[1]
        self.road_id = lane.road
        self.section_id = lane.section
        self.lane_id = lane.number
        self.lane_type = lane.type
        self.is_junction = self.is_intersection = lane.junction is not None
        self.junction_id = -1 if lane.junction is None else lane.junction
        self.is_rht = not lane.left_hand_traffic

    @property
    def id(self) -> int:
        """Waypoints in the same 5 mm stretch of a lane have the same id."""
        return self._place[0] << 32 | int(self.s * 200)

    @property
    def transform(self) -> Transform:
        return transform_of(*self._pose)

    @property
    def lane_width(self) -> float:
        return self._map._town.width(self._place)

    @property
    def left_lane_marking(self) -> LaneMarking:
        return self._marking(LaneChange.Left, back=LaneChange.Right)

    @property
    def right_lane_marking(self) -> LaneMarking:
        return self._marking(LaneChange.Right, back=LaneChange.Left)

    @property
    def lane_change(self) -> LaneChange:
        """CARLA's answer, which can have the wrong side at a marking that may be crossed one way only."""
        lane = self._lane
        inner_id = lane.number + 1 if lane.with_s else lane.number - 1
        left = _mirrored(self.left_lane_marking.lane_change, (inner_id < 0) == self.is_rht)
        right = _mirrored(self.right_lane_marking.lane_change, lane.with_s != self.is_rht)
        return LaneChange(left & LaneChange.Left | right & LaneChange.Right)

    def next(self, distance: float) -> list[Waypoint]:
        return self._walk(distance, ahead=True)

    def previous(self, distance: float) -> list[Waypoint]:
        return self._walk(distance, ahead=False)

    def next_until_lane_end(self, distance: float) -> list[Waypoint]:
        return self._walk_the_road(distance, ahead=True)

    def previous_until_lane_start(self, distance: float) -> list[Waypoint]:
        return self._walk_the_road(distance, ahead=False)

    def get_left_lane(self) -> Waypoint | None:
        return self._beside(right=False)

    def get_right_lane(self) -> Waypoint | None:
        return self._beside(right=True)

    def get_junction(self) -> Junction | None:
        return None if self._lane.junction is None else Junction(self._map, self._lane.junction)

    def get_landmarks(self, distance: float, stop_at_junction: bool = False) -> list[Landmark]:
        return self._map._signals.ahead_of(self._place, distance, stop_at_junction)

    def get_landmarks_of_type(
        self, distance: float, type: str, stop_at_junction: bool = False
    ) -> list[Landmark]:
        return [
            landmark for landmark in self.get_landmarks(distance, stop_at_junction) if landmark.type == type
        ]

    def __repr__(self) -> str:
        return f"Waypoint({self.transform})"

    def _marking(self, toward: LaneChange, back: LaneChange) -> LaneMarking:
        kind, color, width, leave, enter = self._map._town.mark(self._place, toward is LaneChange.Right)
        changes = _mirrored(LaneChange(toward * leave | back * enter), self._lane.with_s == self.is_rht)
        return LaneMarking(marking_type_of(kind), LaneMarkingColor[color.title()], changes, width)

    def _beside(self, right: bool) -> Waypoint | None:
        place = self._map._town.beside(self._place, right)
        return None if place is None else Waypoint(self._map, place)

    def _walk(self, distance: float, ahead: bool) -> list[Waypoint]:
        _require_step(distance)
        places = self._map._town.next(self._place, distance, ahead)
        if len(places) > 1:
            places = self._map._link_order.walk(self._place, distance, ahead)
        return [Waypoint(self._map, place) for place in places]

    def _walk_the_road(self, distance: float, ahead: bool) -> list[Waypoint]:
        """Waypoints `distance` apart along this lane, through its road's sections, and one at its end."""
        _require_step(distance)
        lanes, index = self._map._lanes, self._place[0]
        sign = 1 if self._lane.with_s == ahead else -1
        stations = (self.s + sign * count * distance for count in itertools.count(1))
        places: list[Place] = []
        s = next(stations)
        while True:
            lane = lanes[index]
            while lane.s_min <= s <= lane.s_max:
                places.append((index, s))
                s = next(stations)
            links = lane.successors if ahead else lane.predecessors
            onward = [
                i for i in links if (lanes[i].road, lanes[i].section) == (lane.road, lane.section + sign)
            ]
            if not onward:
                end = index, lane.exit_s if ahead else lane.entry_s
                return [Waypoint(self._map, place) for place in dict.fromkeys([*places, end])]
            index = onward[0]


class CentreWaypoint(Waypoint):
    """A point on lane 0, which has no width, markings or neighbours. It faces toward larger s."""

    _carla_name = "Waypoint"

    def __init__(self, map: Map, place: Place) -> None:
        """`place` is on any lane of the same section."""
        super().__init__(map, place)
        self._pose = map._town.centre_lane_pose(place)
        self.lane_id = 0
        self.lane_type = LaneType.NONE

    @property
    def id(self) -> int:
        return super().id | 1 << 63

    @property
    def lane_width(self) -> float:
        raise RuntimeError("lane 0 has no width")

    @property
    def lane_change(self) -> LaneChange:
        return LaneChange.Both  # CARLA's answer where there is no marking.

    def get_landmarks(self, distance: float, stop_at_junction: bool = False) -> list[Landmark]:
        return []

    def _marking(self, toward: LaneChange, back: LaneChange) -> Any:
        return None

    def _beside(self, right: bool) -> Waypoint | None:
        raise RuntimeError("lane 0 has no left or right lane")

    def _walk(self, distance: float, ahead: bool) -> list[Waypoint]:
        """Lane 0 has no links, so it ends with its section."""
        _require_step(distance)
        s = self.s + distance if ahead else self.s - distance
        return [self._at(s)] if self._lane.s_min <= s <= self._lane.s_max else []

    def _walk_the_road(self, distance: float, ahead: bool) -> list[Waypoint]:
        _require_step(distance)
        end, step = (self._lane.s_max, distance) if ahead else (self._lane.s_min, -distance)
        stations = [self.s + count * step for count in range(1, math.ceil((end - self.s) / step))]
        return [self._at(s) for s in [*stations, end]]

    def _at(self, s: float) -> Waypoint:
        return CentreWaypoint(self._map, (self._place[0], s))


def _require_step(distance: float) -> None:
    if not 0 < distance < math.inf:
        raise ValueError(f"the distance must be above 0 and finite, but is {distance}")


class Junction(Partial):
    def __init__(self, map: Map, id: Id) -> None:
        self._map = map
        self.id = id

    def get_waypoints(self, lane_type: int) -> list[tuple[Waypoint, Waypoint]]:
        """The entry and exit waypoints of each of the junction's lanes of that type."""
        return [
            (Waypoint(self._map, (index, lane.entry_s)), Waypoint(self._map, (index, lane.exit_s)))
            for index, lane in enumerate(self._map._lanes)
            if lane.junction == self.id and lane.type & lane_type
        ]

    @property
    def bounding_box(self) -> BoundingBox:
        """The box around the centre lines of the junction's lanes."""
        samples = 10
        points = [
            self._map._town.pose((entry._place[0], entry.s + (end.s - entry.s) * i / samples))[:3]
            for entry, end in self.get_waypoints(LaneType.Any)
            for i in range(samples + 1)
        ]
        low, high = (Vector3D(*map(pick, zip(*points, strict=True))) for pick in (min, max))
        return BoundingBox((low + high) / 2, (high - low) / 2)


class Map(Partial):
    def __init__(self, name: str, xodr_content: str) -> None:
        self._start(_native.Town(name, xodr_content))
        self.name = name
        self._opendrive: str | None = xodr_content

    @classmethod
    def _of(cls, town: _native.Town) -> Map:
        map = cls.__new__(cls)
        map._start(town)
        return map

    def _start(self, town: _native.Town) -> None:
        self.name = town.name()
        self._town = town
        self._opendrive = None
        self._lanes: list[Lane] = []
        self._roads: dict[Id, list[int]] = defaultdict(list)
        for road, section, number, word, with_s, s_min, s_max, junction, *rest in town.lanes():
            kind = _TYPE_BY_WORD.get(word.lower(), LaneType.NONE)
            junction_id = None if junction is None else id_of(junction)
            self._roads[id_of(road)].append(len(self._lanes))
            self._lanes.append(
                Lane(id_of(road), section, number, kind, with_s, s_min, s_max, junction_id, *rest)
            )

    @cached_property
    def _signals(self) -> Signals:
        return Signals(self)

    @cached_property
    def _link_order(self) -> LinkOrder:
        return LinkOrder(self)

    def _waypoint(self, place: Place) -> Waypoint:
        return Waypoint(self, place)

    def _plan(self, points: list[tuple[int, float, str]]) -> list[tuple[Waypoint, RoadOption]]:
        options = {
            "left": RoadOption.LEFT,
            "right": RoadOption.RIGHT,
            "straight": RoadOption.STRAIGHT,
            "follow": RoadOption.LANEFOLLOW,
            "change_left": RoadOption.CHANGELANELEFT,
            "change_right": RoadOption.CHANGELANERIGHT,
        }
        return [(Waypoint(self, (lane, s)), options[word]) for lane, s, word in points]

    def get_waypoint(
        self, location: Vector3D, project_to_road: bool = True, lane_type: int = LaneType.Driving
    ) -> Waypoint | None:
        """The nearest waypoint. Without `project_to_road`, None unless the location is on its lane."""
        place = self._town.nearest((location.x, location.y, location.z), _native_types(lane_type))
        if place is None:
            return None
        waypoint = Waypoint(self, place)
        if project_to_road or waypoint.transform.location.distance_2d(location) < waypoint.lane_width / 2:
            return waypoint
        return None

    def get_waypoint_xodr(self, road_id: Id, lane_id: int, s: float) -> Waypoint | None:
        places = self._places_at(road_id, s)
        if lane_id == 0 and places:
            return CentreWaypoint(self, places[0])
        found = [place for place in places if self._lanes[place[0]].number == lane_id]
        return Waypoint(self, found[0]) if found else None

    def transform_to_geolocation(self, location: Vector3D) -> GeoLocation:
        return GeoLocation(*self._town.geolocation((location.x, location.y, location.z)))

    def generate_waypoints(self, distance: float) -> list[Waypoint]:
        _require_step(distance)
        return [
            Waypoint(self, place)
            for road, lanes in self._roads.items()
            for count in range(math.ceil(max(self._lanes[i].s_max for i in lanes) / distance))
            for place in self._places_at(road, count * distance)
            if self._lanes[place[0]].type is LaneType.Driving
        ]

    def get_topology(self) -> list[tuple[Waypoint, Waypoint]]:
        pairs = ((Waypoint(self, start), Waypoint(self, end)) for start, end in self._town.topology())
        return [pair for pair in pairs if pair[0].lane_type is LaneType.Driving]

    def get_spawn_points(self) -> list[Transform]:
        poses = map(self._town.pose, self._town.spawn_points())
        return [transform_of(x, y, z + _SPAWN_HEIGHT, yaw, pitch) for x, y, z, yaw, pitch in poses]

    def get_crosswalks(self) -> list[Location]:
        """The corners of all crosswalks in one list. Each outline ends by repeating its first corner."""
        return [Location(*corner) for outline in self._town.crosswalks() for corner in [*outline, outline[0]]]

    def get_all_landmarks(self) -> list[Landmark]:
        return self._signals.landmarks()

    def get_all_landmarks_from_id(self, opendrive_id: str) -> list[Landmark]:
        return [landmark for landmark in self.get_all_landmarks() if landmark.id == opendrive_id]

    def get_all_landmarks_of_type(self, type: str) -> list[Landmark]:
        return [landmark for landmark in self.get_all_landmarks() if landmark.type == type]

    def get_landmark_group(self, landmark: Landmark) -> list[Landmark]:
        """The landmarks of the signals that switch together with this one."""
        group = landmark._signal.controller
        return [
            one for one in self.get_all_landmarks() if group is not None and one._signal.controller == group
        ]

    def to_opendrive(self) -> str:
        label = self._town.label()
        if text := self._opendrive or _native.builtin_map(label):
            return text
        if not Path(label).is_absolute():
            raise missing("Map.to_opendrive for a generated map")
        return _native.decode_text(Path(label).read_bytes())

    def __repr__(self) -> str:
        return f"Map(name={self.name})"

    def _markings_near(self, start: Vector3D, end: Vector3D) -> list[tuple[float, LaneMarking]]:
        """Both markings of the lane that a moving point leaves, or else enters from off the road.

        Each comes with the metres by which the move misses it, which are 0 if the move crosses it.
        """
        waypoint = self.get_waypoint(start, False, _MARKED_LANES) or self.get_waypoint(
            end, True, _MARKED_LANES
        )
        if waypoint is None:
            return []
        centre, edge = waypoint.transform, waypoint.lane_width / 2
        low, high = sorted(centre.get_right_vector().dot(point - centre.location) for point in (start, end))
        sides = (-edge, waypoint.left_lane_marking), (edge, waypoint.right_lane_marking)
        return [(max(low - offset, offset - high, 0.0), marking) for offset, marking in sides]

    def _places_at(self, road: Id, s: float) -> list[Place]:
        """A waypoint on each lane of the section at that s. Where two sections meet, the later one counts."""
        there = [i for i in self._roads.get(road, []) if self._lanes[i].s_min <= s <= self._lanes[i].s_max]
        section = max((self._lanes[i].section for i in there), default=0)
        return [(i, s) for i in there if self._lanes[i].section == section]
