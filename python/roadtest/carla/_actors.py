"""Actors, and lists of them."""

from __future__ import annotations

import copy
import random
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING

from .. import _native
from .._frames import ActorInfo, Snapshot, State
from ._blueprints import blueprint_of
from ._enums import TrafficLightState, VehicleLightState
from ._geometry import BoundingBox, Location, Transform, Vector3D, compose, transform_of
from ._missing import Partial, missing
from ._values import VehicleControl, VehiclePhysicsControl, WalkerControl, WheelPhysicsControl

if TYPE_CHECKING:
    from ._sensors import ServerSideSensor
    from ._signs import TrafficLight
    from ._world import World

_KMH = 3.6
_CENTIMETRES = 100

_OFF, _ON, _FLASHING = range(3)
_LAMPS = {
    "daytimeRunningLights": (VehicleLightState.Position, _ON),
    "lowBeam": (VehicleLightState.LowBeam, _ON),
    "highBeam": (VehicleLightState.HighBeam, _ON),
    "fogLights": (VehicleLightState.Fog, _ON),
    "brakeLights": (VehicleLightState.Brake, _ON),
    "reversingLights": (VehicleLightState.Reverse, _ON),
    "indicatorLeft": (VehicleLightState.LeftBlinker, _FLASHING),
    "indicatorRight": (VehicleLightState.RightBlinker, _FLASHING),
    "specialPurposeLights": (VehicleLightState.Special1 | VehicleLightState.Special2, _FLASHING),
}
"""By OpenSCENARIO's name for a lamp, the flags that light it, and its mode when it is lit."""
_STORYBOARD_LAMPS = {
    "fogLightsFront": VehicleLightState.Fog,
    "fogLightsRear": VehicleLightState.Fog,
    "warningLights": VehicleLightState.LeftBlinker | VehicleLightState.RightBlinker,
}
"""The flags for the lamps that only OpenSCENARIO switches on."""


def _modes_of(state: VehicleLightState) -> dict[str, int]:
    return {lamp: mode if state & flags else _OFF for lamp, (flags, mode) in _LAMPS.items()}


class Actor(Partial):
    """The base class is an actor with no body, which stays where it is put or moves with its parent."""

    _tags: tuple[int, ...] = ()

    def __init__(
        self, world: World, id: int, type_id: str, at: Transform, parent: Actor | None = None
    ) -> None:
        self.id = id
        self.type_id = type_id
        self.parent = parent
        self.attributes: dict[str, str] = {}
        self._world = world
        self._at = copy.deepcopy(at)

    @property
    def is_alive(self) -> bool:
        return self._world._actors.get(self.id) is self

    is_active = is_alive

    @property
    def bounding_box(self) -> BoundingBox:
        return BoundingBox()

    @property
    def semantic_tags(self) -> list[int]:
        """The numbers of the `CityObjectLabel`s that its surfaces have in a semantic image."""
        return list(map(int, self._tags))

    def get_world(self) -> World:
        return self._world

    def get_transform(self) -> Transform:
        return self._transform_in(self._world._snapshot)

    def get_location(self) -> Location:
        return self.get_transform().location

    def get_velocity(self) -> Vector3D:
        return self._velocity_in(self._world._snapshot)

    def get_angular_velocity(self) -> Vector3D:
        """The angular velocity, in degrees a second."""
        return Vector3D(z=self._yaw_rate_in(self._world._snapshot))

    def get_acceleration(self) -> Vector3D:
        return self._acceleration_between(self._world._previous, self._world._snapshot)

    def set_transform(self, transform: Transform) -> None:
        """For an attached actor, the transform is relative to the parent, as it was at the spawn."""
        self._at = copy.deepcopy(transform)
        self._world._sensors.follow(self)

    def set_location(self, location: Vector3D) -> None:
        self.set_transform(Transform(location, self._at.rotation))

    def destroy(self) -> bool:
        if not self.is_alive:
            return False
        self._world._sensors.detach(self)
        del self._world._actors[self.id]
        return True

    def __repr__(self) -> str:
        return f"Actor(id={self.id}, type={self.type_id})"

    def _transform_in(self, snapshot: Snapshot) -> Transform:
        own = self._on_parent()
        return own if self.parent is None else compose(self.parent._transform_in(snapshot), own)

    def _on_parent(self) -> Transform:
        return Transform(self._at.location, self._at.rotation)

    def _velocity_in(self, snapshot: Snapshot) -> Vector3D:
        return Vector3D()

    def _yaw_rate_in(self, snapshot: Snapshot) -> float:
        return 0.0

    def _acceleration_between(self, before: Snapshot, after: Snapshot) -> Vector3D:
        return Vector3D()


class Body(Actor):
    """A vehicle, a walker or a prop. A command to it takes effect on the next tick."""

    def __init__(self, world: World, id: int, index: int, info: ActorInfo) -> None:
        super().__init__(world, id, info.blueprint, Transform())
        self.attributes = {one.id: str(one) for one in blueprint_of(info)}
        self.attributes["role_name"] = info.role or info.name
        self._index = index
        self._info = info
        self._sensors: dict[str, ServerSideSensor] = {}

    @property
    def sensors(self) -> dict[str, ServerSideSensor]:
        """Not in CARLA: the cameras and other sensors with readings that the actor carries, by name."""
        return dict(self._sensors)

    @property
    def bounding_box(self) -> BoundingBox:
        return BoundingBox(Location(*self._info.box_centre), Vector3D(*self._info.half_size))

    @property
    def semantic_tags(self) -> list[int]:
        return self._server.semantic_tags(self._index)

    def get_location(self) -> Location:
        state = self._state()
        return Location(state.x, state.y, state.z)

    def set_transform(self, transform: Transform) -> None:
        self._server.teleport(self._index, placement_of(transform))

    def set_location(self, location: Vector3D) -> None:
        self.set_transform(Transform(location, self.get_transform().rotation))

    def set_target_velocity(self, velocity: Vector3D) -> None:
        """The velocity is in the world's axes. A vehicle takes only the component along its heading."""
        self._server.set_velocity(self._index, (velocity.x, velocity.y, velocity.z))

    def set_simulate_physics(self, enabled: bool = True) -> None:
        """An actor without physics stays put, but as in CARLA a walker's controller still moves it."""
        self._server.simulate_physics(self._index, bool(enabled))

    def destroy(self) -> bool:
        if not self.is_alive:
            return False
        self._server.destroy(self._index)
        self._world._refresh()
        return True

    @property
    def _server(self) -> _native.Server:
        return self._world._server

    def _state(self) -> State:
        return self._world._snapshot.state(self._index)

    def _transform_in(self, snapshot: Snapshot) -> Transform:
        state = snapshot.state(self._index)
        return transform_of(state.x, state.y, state.z, state.yaw, state.pitch)

    def _velocity_in(self, snapshot: Snapshot) -> Vector3D:
        state = snapshot.state(self._index)
        return Vector3D(state.vx, state.vy, state.vz)

    def _yaw_rate_in(self, snapshot: Snapshot) -> float:
        return snapshot.state(self._index).yaw_rate

    def _acceleration_between(self, before: Snapshot, after: Snapshot) -> Vector3D:
        if self._index >= len(before.present) or before.tick == after.tick:
            return Vector3D()
        return (self._velocity_in(after) - self._velocity_in(before)) / (after.time - before.time)


def placement_of(transform: Transform) -> tuple[float, float, float, float]:
    return transform.location.x, transform.location.y, transform.location.z, transform.rotation.yaw


class Vehicle(Body):
    _light_state = VehicleLightState.NONE
    """As this client last set it, with the flags that no lamp tells apart."""

    def apply_control(self, control: VehicleControl) -> None:
        flags = bool(control.hand_brake), bool(control.reverse)
        self._server.control_vehicle(self._index, control.throttle, control.brake, control.steer, *flags)

    def get_control(self) -> VehicleControl:
        """The control that drove the last tick."""
        now = self._state()
        flags = bool(now.hand_brake), bool(now.reverse)
        return VehicleControl(now.throttle, now.steer, now.brake, *flags, gear=int(now.gear))

    def set_autopilot(self, enabled: bool = True, tm_port: int = 8000) -> None:
        for port, manager in self._world._managers.items():
            if not enabled or port != tm_port:
                manager.release(self)
        if enabled:
            self._world._managers[tm_port].engage(self)
        elif self.is_alive:
            self._server.release_autopilot(self._index)  # The scenario may have engaged it.

    def set_light_state(self, light_state: VehicleLightState) -> None:
        """Cameras see the lamps from the next tick on. No built-in driver sees them."""
        wanted, before = VehicleLightState(light_state), self._server.lamps(self._index)
        modes = _modes_of(wanted) | dict.fromkeys(sorted(before.keys() & _STORYBOARD_LAMPS.keys()), _OFF)
        if changes := {lamp: mode for lamp, mode in modes.items() if before.get(lamp) != mode}:
            self._server.set_lamps(self._index, changes)
        self._light_state = wanted

    def get_light_state(self) -> VehicleLightState:
        """The lamps that anyone has switched on. Those that are still automatic do not count."""
        lit = {lamp for lamp, mode in self._server.lamps(self._index).items() if mode != _OFF}
        if lit == {lamp for lamp, mode in _modes_of(self._light_state).items() if mode != _OFF}:
            return self._light_state
        flags_by_lamp = {lamp: flags for lamp, (flags, _) in _LAMPS.items()} | _STORYBOARD_LAMPS
        state = VehicleLightState.NONE
        for lamp in lit & flags_by_lamp.keys():
            state |= flags_by_lamp[lamp]
        return state

    def enable_constant_velocity(self, velocity: Vector3D) -> None:
        """The velocity is in the vehicle's own axes, and only its x counts."""
        self._server.hold_speed(self._index, velocity.x)

    def disable_constant_velocity(self) -> None:
        self._server.hold_speed(self._index, None)

    def get_speed_limit(self) -> float:
        """The speed is in km/h."""
        return round(self._server.signals_at(self._index)[0] * _KMH, 6)

    def get_traffic_light_state(self) -> TrafficLightState:
        return TrafficLightState(self._server.signals_at(self._index)[2])

    def get_traffic_light(self) -> TrafficLight | None:
        signal, here = self._server.signals_at(self._index)[1], self.get_location()
        lights = [light for light in self._world._lights if light._index == signal]
        return min(lights, key=lambda light: light._trigger_centre().distance(here), default=None)

    def is_at_traffic_light(self) -> bool:
        return self.get_traffic_light() is not None

    def get_physics_control(self) -> VehiclePhysicsControl:
        mass, drag, rpm, wheelbase, track, rear, lock, radius, brake, hand_brake = self._server.physics(
            self._index
        )
        wheels = [
            WheelPhysicsControl(
                max_steer_angle=lock if front else 0.0,
                radius=radius * _CENTIMETRES,
                max_brake_torque=brake,
                max_handbrake_torque=0.0 if front else hand_brake,
                position=self.get_transform().transform(Vector3D(front * wheelbase - rear, y, radius))
                * _CENTIMETRES,
            )
            for front in (True, False)
            for y in (-track / 2, track / 2)
        ]
        return VehiclePhysicsControl(mass, drag, rpm, wheels)


class Walker(Body):
    def apply_control(self, control: WalkerControl) -> None:
        if control.jump:
            raise missing("WalkerControl.jump")
        self._server.control_walker(self._index, control.direction.x, control.direction.y, control.speed)

    def get_control(self) -> WalkerControl:
        return WalkerControl(self.get_transform().get_forward_vector(), self._state().speed)


class WalkerAIController(Actor):
    """Once the controller is started, its walker wanders over the navigation mesh until it gets a goal."""

    parent: Walker
    _speed = 1.47
    _started = False

    def start(self) -> None:
        self._started = True
        self._guide()

    def stop(self) -> None:
        if self._started and self.parent.is_alive:
            self._world._server.guide_walker(self.parent._index, None, None, False, "")
        self._started = False

    def go_to_location(self, destination: Vector3D) -> None:
        self._started = True
        self._guide((destination.x, destination.y, destination.z))

    def set_max_speed(self, speed: float = 1.4) -> None:
        self._speed = speed
        if self._started:
            self._guide()

    def destroy(self) -> bool:
        self.stop()
        return super().destroy()

    def _guide(self, goal: tuple[float, float, float] | None = None) -> None:
        world = self._world
        salt = "" if world._pedestrians_seed is None else f" {world._pedestrians_seed}"
        jaywalks = random.Random(f"{self.parent.id}{salt}").random() < world._cross_factor
        world._server.guide_walker(self.parent._index, self._speed, goal, jaywalks, salt)


_matches = cache(fnmatchcase)


class ActorList(Partial):
    def __init__(self, actors: Iterable[Actor]) -> None:
        self._actors = list(actors)

    def filter(self, wildcard_pattern: str) -> ActorList:
        return ActorList([actor for actor in self._actors if _matches(actor.type_id, wildcard_pattern)])

    def find(self, id: int) -> Actor | None:
        return next((actor for actor in self._actors if actor.id == id), None)

    def __getitem__(self, position: int) -> Actor:
        return self._actors[position]

    def __iter__(self) -> Iterator[Actor]:
        return iter(self._actors)

    def __len__(self) -> int:
        return len(self._actors)

    def __repr__(self) -> str:
        return repr(self._actors)
