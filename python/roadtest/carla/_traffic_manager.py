"""The traffic manager's settings, turned into those of roadtest's autopilot."""

from __future__ import annotations

import math
import random
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

from ._missing import Partial

if TYPE_CHECKING:
    from ._actors import Vehicle
    from ._world import World

_KMH = 3.6
_PERCENT = 100


class Autopilots:
    """The autopilots of one traffic manager in one world.

    Settings are named as in `AutopilotOptions`, and are in SI units. A vehicle's own settings override the
    common ones, and may be given before its autopilot is engaged.
    """

    def __init__(self) -> None:
        self._seed = ""
        self._common: dict[str, float | None] = {}
        self._own: dict[int, dict[str, float | None]] = defaultdict(dict)
        self._driven: dict[int, Vehicle] = {}

    def engage(self, vehicle: Vehicle) -> None:
        vehicle._server.engage_autopilot(vehicle.id, self._common | self._own[vehicle.id], self._seed)
        self._driven[vehicle.id] = vehicle

    def release(self, vehicle: Vehicle) -> None:
        if self._driven.pop(vehicle.id, None):
            vehicle._server.release_autopilot(vehicle.id)

    def resume(self, id: int) -> None:
        if id in self._driven:
            self.engage(self._driven[id])

    def seed(self, value: int) -> None:
        self._seed = f" {value}"
        for vehicle in self._living():
            self.release(vehicle)
            self.engage(vehicle)

    def tune(self, vehicle: Vehicle, **settings: float | None) -> None:
        self._own[vehicle.id].update(settings)
        if vehicle.id in self._driven:
            self.engage(vehicle)

    def tune_all(self, **settings: float) -> None:
        self._common.update(settings)
        for vehicle in self._living():
            self.engage(vehicle)

    def tune_by_chance(self, vehicle: Vehicle, setting: str, percentage: float) -> None:
        draw = random.Random(f"{vehicle.id} {setting}{self._seed}").random()
        self.tune(vehicle, **{setting: draw * _PERCENT < percentage})

    def _living(self) -> list[Vehicle]:
        return [vehicle for vehicle in self._driven.values() if vehicle.is_alive]


def _measure(name: str, value: float) -> float:
    if not 0 <= value < math.inf:
        raise ValueError(f"{name} must be a finite number, 0 or more")
    return value


def _share(percentage_slower: float) -> float:
    if not -math.inf < percentage_slower <= _PERCENT:
        raise ValueError("a percentage below the speed limit must be a finite number, at most 100")
    return 1 - percentage_slower / _PERCENT


def _nothing(self: object, *arguments: object, **options: object) -> None:
    pass


class TrafficManager(Partial):
    """Always synchronous. An `ignore_` percentage is drawn once: the vehicle then always or never ignores."""

    def __init__(self, port: int, get_world: Callable[[], World]) -> None:
        self._port = port
        self._get_world = get_world

    @property
    def _autopilots(self) -> Autopilots:
        return self._get_world()._managers[self._port]

    def _over(self, actor: Vehicle) -> Autopilots:
        """The autopilots of the vehicle's own world, which in a Simulation is not the client's world."""
        return actor._world._managers[self._port]

    def get_port(self) -> int:
        return self._port

    def set_random_device_seed(self, value: int) -> None:
        self._autopilots.seed(value)

    def global_percentage_speed_difference(self, percentage: float) -> None:
        self._autopilots.tune_all(share_of_limit=_share(percentage))

    def vehicle_percentage_speed_difference(self, actor: Vehicle, percentage: float) -> None:
        self._over(actor).tune(actor, speed=None, share_of_limit=_share(percentage))

    def set_desired_speed(self, actor: Vehicle, speed: float) -> None:
        """The speed is in km/h."""
        self._over(actor).tune(actor, speed=_measure("a speed", speed) / _KMH)

    def set_global_distance_to_leading_vehicle(self, distance: float) -> None:
        self._autopilots.tune_all(min_gap=_measure("a distance", distance))

    def distance_to_leading_vehicle(self, actor: Vehicle, distance: float) -> None:
        self._over(actor).tune(actor, min_gap=_measure("a distance", distance))

    def auto_lane_change(self, actor: Vehicle, enable: bool) -> None:
        self._over(actor).tune(actor, overtakes=bool(enable))

    def force_lane_change(self, actor: Vehicle, direction: bool) -> None:
        """`True` changes lane to the right. As in CARLA, the vehicle does not wait for a gap."""
        actor._server.force_lane_change(actor.id, bool(direction))

    def ignore_lights_percentage(self, actor: Vehicle, perc: float) -> None:
        self._over(actor).tune_by_chance(actor, "ignore_traffic_lights", perc)

    def ignore_signs_percentage(self, actor: Vehicle, perc: float) -> None:
        self._over(actor).tune_by_chance(actor, "ignore_stop_signs", perc)

    def ignore_vehicles_percentage(self, actor: Vehicle, perc: float) -> None:
        self._over(actor).tune_by_chance(actor, "ignore_vehicles", perc)

    def ignore_walkers_percentage(self, actor: Vehicle, perc: float) -> None:
        self._over(actor).tune_by_chance(actor, "ignore_walkers", perc)

    def update_vehicle_lights(self, actor: Vehicle, do_update: bool) -> None:
        if do_update:
            actor._world._warn_once(
                "update_vehicle_lights has no effect in roadtest: a vehicle's headlamps, brake lamps and "
                "reversing lamps are automatic until its first set_light_state"
            )

    # On a server these only affect timing, load or rendering, so here they do nothing.
    set_synchronous_mode = set_hybrid_physics_mode = set_hybrid_physics_radius = _nothing
    set_respawn_dormant_vehicles = set_boundaries_respawn_dormant_vehicles = _nothing
