"""The traffic manager's settings, turned into those of roadtest's autopilot."""

from __future__ import annotations

import math
import random
from collections import ChainMap, defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ._missing import Partial

if TYPE_CHECKING:
    from ._actors import Vehicle
    from ._world import World

_KMH = 3.6
_PERCENT = 100


class Tuning(NamedTuple):
    """How one vehicle is driven, in SI units."""

    speed: float | None = None
    share_of_limit: float = 1.0
    min_gap: float = 2.5
    overtakes: bool = True
    ignores_lights: bool = False
    ignores_signs: bool = False
    ignores_vehicles: bool = False
    ignores_walkers: bool = False


class Autopilots:
    """One world's. A vehicle's own settings beat the common ones, and may come before its autopilot."""

    def __init__(self) -> None:
        self.seed = 0
        self._common: dict[str, Any] = {}
        self._own: dict[int, dict[str, Any]] = defaultdict(dict)
        self._driven: dict[int, Vehicle] = {}

    def engage(self, vehicle: Vehicle, enabled: bool) -> None:
        tuning = Tuning(**ChainMap(self._own[vehicle.id], self._common))
        vehicle._server.set_autopilot(vehicle._index, tuple(tuning) if enabled else None)
        if enabled:
            self._driven[vehicle.id] = vehicle
        else:
            self._driven.pop(vehicle.id, None)

    def tune(self, vehicle: Vehicle, **settings: Any) -> None:
        self._own[vehicle.id].update(settings)
        if vehicle.id in self._driven:
            self.engage(vehicle, True)

    def tune_all(self, **settings: Any) -> None:
        self._common.update(settings)
        for vehicle in self._driven.values():
            if vehicle.is_alive:
                self.engage(vehicle, True)

    def tune_by_chance(self, vehicle: Vehicle, setting: str, percentage: float) -> None:
        draw = random.Random(f"{self.seed} {vehicle.id} {setting}").random()
        self.tune(vehicle, **{setting: draw * _PERCENT < percentage})


def _measure(name: str, value: float) -> float:
    if not 0 <= value < math.inf:
        raise ValueError(f"{name} must be a finite number, 0 or more")
    return value


def _share(percentage_slower: float) -> float:
    return _measure("100 less the percentage", _PERCENT - percentage_slower) / _PERCENT


class TrafficManager(Partial):
    """It is always synchronous. An `ignore_` percentage is the chance that the vehicle always does so."""

    def __init__(self, port: int, get_world: Callable[[], World]) -> None:
        self._port = port
        self._get_world = get_world

    @property
    def _autopilots(self) -> Autopilots:
        return self._get_world()._autopilots

    def get_port(self) -> int:
        return self._port

    def set_random_device_seed(self, value: int) -> None:
        self._autopilots.seed = value

    def global_percentage_speed_difference(self, percentage: float) -> None:
        self._autopilots.tune_all(share_of_limit=_share(percentage))

    def vehicle_percentage_speed_difference(self, actor: Vehicle, percentage: float) -> None:
        self._autopilots.tune(actor, speed=None, share_of_limit=_share(percentage))

    def set_desired_speed(self, actor: Vehicle, speed: float) -> None:
        """In km/h."""
        self._autopilots.tune(actor, speed=_measure("a speed", speed) / _KMH)

    def set_global_distance_to_leading_vehicle(self, distance: float) -> None:
        self._autopilots.tune_all(min_gap=_measure("a distance", distance))

    def distance_to_leading_vehicle(self, actor: Vehicle, distance: float) -> None:
        self._autopilots.tune(actor, min_gap=_measure("a distance", distance))

    def auto_lane_change(self, actor: Vehicle, enable: bool) -> None:
        self._autopilots.tune(actor, overtakes=bool(enable))

    def force_lane_change(self, actor: Vehicle, direction: bool) -> None:
        """True is to the right. It waits for a gap."""
        actor._server.force_lane_change(actor._index, bool(direction))

    def ignore_lights_percentage(self, actor: Vehicle, perc: float) -> None:
        self._autopilots.tune_by_chance(actor, "ignores_lights", perc)

    def ignore_signs_percentage(self, actor: Vehicle, perc: float) -> None:
        self._autopilots.tune_by_chance(actor, "ignores_signs", perc)

    def ignore_vehicles_percentage(self, actor: Vehicle, perc: float) -> None:
        self._autopilots.tune_by_chance(actor, "ignores_vehicles", perc)

    def ignore_walkers_percentage(self, actor: Vehicle, perc: float) -> None:
        self._autopilots.tune_by_chance(actor, "ignores_walkers", perc)

    def set_synchronous_mode(self, *arguments: object, **options: object) -> None:
        """These pace a server or spare it work, so here they have nothing to do."""

    set_hybrid_physics_mode = set_hybrid_physics_radius = set_synchronous_mode
    set_respawn_dormant_vehicles = set_boundaries_respawn_dormant_vehicles = set_synchronous_mode
