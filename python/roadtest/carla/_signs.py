"""Traffic lights and signs, as actors."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from .._frames import ActorDescription, Motion, SignInfo, Snapshot
from ._actors import Actor
from ._enums import TrafficLightState
from ._geometry import BoundingBox
from ._landmarks import Signal
from ._map import Waypoint

if TYPE_CHECKING:
    from ._world import World


class TrafficSign(Actor):
    """One signal for one direction of traffic. As in CARLA it has one trigger box, across all its lanes."""

    def __init__(self, world: World, description: ActorDescription) -> None:
        super().__init__(world, description)
        self._sign = SignInfo(*description.sign)

    @property
    def bounding_box(self) -> BoundingBox:
        return BoundingBox()

    @property
    def trigger_volume(self) -> BoundingBox:
        """The trigger box, in the post's own axes, centred on the middle lane."""
        return super().bounding_box

    @property
    def _signal(self) -> Signal:
        return self._world.get_map()._signals.all[self._sign.signal]

    def _motion_in(self, snapshot: Snapshot) -> Motion:
        return (*self._sign.transform, *[0.0] * 7)


class _Status(NamedTuple):
    green: float
    yellow: float
    red: float
    elapsed: float
    is_frozen: bool


class TrafficLight(TrafficSign):
    """A state given to `set_state` lasts until the light's cycle next switches this light."""

    @property
    def state(self) -> TrafficLightState:
        return TrafficLightState(self._world._snapshot.lights[self._sign.signal])

    def get_state(self) -> TrafficLightState:
        return self.state

    def set_state(self, state: TrafficLightState) -> None:
        self._server.set_light(self.id, int(min(TrafficLightState(state), TrafficLightState.Off)))
        self._world._refresh()

    def freeze(self, freeze: bool) -> None:
        """As in CARLA, this freezes every light of the world."""
        self._world.freeze_all_traffic_lights(freeze)

    def is_frozen(self) -> bool:
        """A light that the scenario holds in one state also counts as frozen."""
        return self._status().is_frozen

    def reset_group(self) -> None:
        self._server.restart_cycle(self.id)
        self._world._refresh()

    def get_green_time(self) -> float:
        return self._status().green

    def get_yellow_time(self) -> float:
        return self._status().yellow

    def get_red_time(self) -> float:
        """The all-red pause after this light's phase. The light also stays red during the other phases."""
        return self._status().red

    def get_elapsed_time(self) -> float:
        return self._status().elapsed

    def set_green_time(self, green_time: float) -> None:
        self._set_times(self._status()._replace(green=green_time))

    def set_yellow_time(self, yellow_time: float) -> None:
        self._set_times(self._status()._replace(yellow=yellow_time))

    def set_red_time(self, red_time: float) -> None:
        self._set_times(self._status()._replace(red=red_time))

    def get_pole_index(self) -> int:
        return self._sign.pole_index

    def get_opendrive_id(self) -> str:
        return str(self._signal.facts["id"])

    def get_stop_waypoints(self) -> list[Waypoint]:
        return list(map(self._world.get_map()._waypoint, self._sign.triggers))

    def get_affected_lane_waypoints(self) -> list[Waypoint]:
        """As in CARLA, these are the lanes that the signal and its references name."""
        map = self._world.get_map()
        found = (
            map.get_waypoint_xodr(landmark.road_id, lane, landmark.s)
            for landmark in map.get_all_landmarks_from_id(self.get_opendrive_id())
            for first, last in landmark.get_lane_validities()
            for lane in (range(first, last + 1) if first < last else range(first, last - 1, -1))
            if lane != 0
        )
        return [waypoint for waypoint in found if waypoint is not None]

    def get_group_traffic_lights(self) -> list[TrafficLight]:
        return [self._world._lights[id] for id in self._server.light_group(self.id)]

    def _status(self) -> _Status:
        return _Status(*self._server.light_status(self.id))

    def _set_times(self, status: _Status) -> None:
        self._server.set_light_times(self.id, status.green, status.yellow, status.red)
