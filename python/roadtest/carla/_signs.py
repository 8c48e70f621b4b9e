"""Traffic lights and signs, as actors."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ._actors import Actor
from ._enums import CityObjectLabel, TrafficLightState
from ._geometry import BoundingBox, Location, Transform, Vector3D
from ._map import Id, Waypoint, id_of

if TYPE_CHECKING:
    from ._world import World

_HALF_TRIGGER_LENGTH = 1.5
_HALF_TRIGGER_HEIGHT = 1.0


class TrafficSign(Actor):
    """One signal for one direction of traffic. As in CARLA it has one trigger box, across all its lanes."""

    _tags = (CityObjectLabel.TrafficSigns,)

    def __init__(
        self, world: World, id: int, index: int, lines: list[Waypoint], triggers: list[Waypoint]
    ) -> None:
        self._signal = signal = world.get_map()._signals.all[index]
        self._index = index
        self._lines = lines
        self._triggers = triggers
        # CARLA has no actor type for the end of a limit.
        speed_sign = f"speed_limit.{signal.speed_limit * 3.6:.0f}" if signal.speed_limit else "unknown"
        names = {"light": "traffic_light", "speed_limit": speed_sign}
        # As in CARLA's towns, the post's x axis lies across the road.
        post = Transform(Location(*signal.pose[:3]))
        post.rotation.yaw = triggers[0].transform.rotation.yaw + 90
        super().__init__(world, id, f"traffic.{names.get(signal.kind, signal.kind)}", post)

    @property
    def trigger_volume(self) -> BoundingBox:
        """The trigger box, in the post's own axes, centred on the middle lane."""
        centre = self._trigger_centre()
        half_width = max(
            one.transform.location.distance(centre) + one.lane_width / 4 for one in self._triggers
        )
        extent = Vector3D(half_width, _HALF_TRIGGER_LENGTH, _HALF_TRIGGER_HEIGHT)
        return BoundingBox(self._at.inverse_transform(centre), extent)

    def _trigger_centre(self) -> Vector3D:
        return self._triggers[len(self._triggers) // 2].transform.location


class _Times(NamedTuple):
    green: float
    yellow: float
    red: float


class TrafficLight(TrafficSign):
    """A state given to `set_state` lasts until the light's cycle next switches this light."""

    _tags = (CityObjectLabel.TrafficLight,)

    @property
    def state(self) -> TrafficLightState:
        return TrafficLightState(self._world._snapshot.lights[self._index])

    def get_state(self) -> TrafficLightState:
        return self.state

    def set_state(self, state: TrafficLightState) -> None:
        self._world._server.set_light(self._index, min(TrafficLightState(state), TrafficLightState.Off))
        self._world._refresh()

    def freeze(self, freeze: bool) -> None:
        """As in CARLA, this freezes every light of the world."""
        self._world.freeze_all_traffic_lights(freeze)

    def is_frozen(self) -> bool:
        """A light that the scenario holds in one state also counts as frozen."""
        return math.isinf(self._world._server.light_progress(self._index)[1])

    def reset_group(self) -> None:
        self._world._server.restart_cycle(self._index)
        self._world._refresh()

    def get_green_time(self) -> float:
        return self._times().green

    def get_yellow_time(self) -> float:
        return self._times().yellow

    def get_red_time(self) -> float:
        """The all-red pause after this light's phase. The light also stays red during the other phases."""
        return self._times().red

    def get_elapsed_time(self) -> float:
        return self._world._server.light_progress(self._index)[0]

    def set_green_time(self, green_time: float) -> None:
        self._set_times(self._times()._replace(green=green_time))

    def set_yellow_time(self, yellow_time: float) -> None:
        self._set_times(self._times()._replace(yellow=yellow_time))

    def set_red_time(self, red_time: float) -> None:
        self._set_times(self._times()._replace(red=red_time))

    def get_pole_index(self) -> int:
        return self.get_group_traffic_lights().index(self)

    def get_opendrive_id(self) -> str:
        return str(self._signal.facts["id"])

    def get_stop_waypoints(self) -> list[Waypoint]:
        return list(self._triggers)

    def get_affected_lane_waypoints(self) -> list[Waypoint]:
        return list(self._lines)

    def get_group_traffic_lights(self) -> list[TrafficLight]:
        return (
            [self] if self._junction is None else self._world.get_traffic_lights_in_junction(self._junction)
        )

    def _times(self) -> _Times:
        return _Times(*self._world._server.light_times(self._index))

    def _set_times(self, times: _Times) -> None:
        self._world._server.set_light_times(self._index, *times)

    @cached_property
    def _junction(self) -> Id | None:
        name = self._world._server.light_junction(self._index)
        return None if name is None else id_of(name)


def signs_of(world: World, ids: Iterator[int]) -> list[TrafficSign]:
    map = world.get_map()
    approaches: dict[tuple[int, Id, bool], list[tuple[Waypoint, Waypoint]]] = defaultdict(list)
    for index, line, trigger in sorted(map._town.signal_lines()):
        lane = map._lanes[line[0]]
        approaches[index, lane.road, lane.with_s].append((Waypoint(map, line), Waypoint(map, trigger)))
    signs = []
    for (index, _, _), pairs in approaches.items():
        kind = TrafficLight if map._signals.all[index].kind == "light" else TrafficSign
        signs.append(
            kind(world, next(ids), index, [line for line, _ in pairs], [trigger for _, trigger in pairs])
        )
    return signs
