"""Actors, and lists of them."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING

from .. import _native
from .._frames import ACCELERATION, VELOCITY, YAW_RATE, ActorDescription, Motion, Snapshot
from ._enums import TrafficLightState, VehicleLightState, VehicleWheelLocation
from ._geometry import BoundingBox, Location, Transform, Vector3D, mount_of, transform_at, triple_of
from ._missing import Partial
from ._physics import (
    AckermannControllerSettings,
    VehicleAckermannControl,
    VehiclePhysicsControl,
    physics_control_at,
    row_of,
)
from ._values import VehicleControl, WalkerControl

if TYPE_CHECKING:
    from ._sensors import ServerSideSensor
    from ._signs import TrafficLight
    from ._world import World

_KMH = 3.6
_ANGLE_DIGITS = 10
"""Rounding to these undoes the error of converting a script's degrees to radians and back."""


class Actor(Partial):
    """The base class is an actor with no body, which stays where it is put or moves with its parent."""

    _last_motion: Motion = (0.0,) * 13
    """What it tells once it is in no snapshot."""

    def __init__(self, world: World, description: ActorDescription) -> None:
        self._world = world
        self.id = description.id
        self.parent = world._bodies.get(description.parent) or world._actors.get(description.parent)
        self._describe(description)

    @property
    def is_alive(self) -> bool:
        return self._world._actors.get(self.id) is self

    is_active = is_alive

    @property
    def bounding_box(self) -> BoundingBox:
        return BoundingBox(Location(*self._description.box_centre), Vector3D(*self._description.half_size))

    @property
    def semantic_tags(self) -> list[int]:
        """The numbers of the `CityObjectLabel`s that its surfaces have in a semantic image."""
        return list(self._description.tags)

    def get_world(self) -> World:
        return self._world

    def get_transform(self) -> Transform:
        return transform_at(self._motion_in(self._world._snapshot))

    def get_location(self) -> Location:
        return Location(*self._motion_in(self._world._snapshot)[:3])

    def get_velocity(self) -> Vector3D:
        return Vector3D(*self._motion_in(self._world._snapshot)[VELOCITY])

    def get_angular_velocity(self) -> Vector3D:
        """The angular velocity, in degrees a second."""
        return Vector3D(z=self._motion_in(self._world._snapshot)[YAW_RATE])

    def get_acceleration(self) -> Vector3D:
        return Vector3D(*self._motion_in(self._world._snapshot)[ACCELERATION])

    def set_transform(self, transform: Transform) -> None:
        """For an attached actor, the transform is relative to the parent, as it was at the spawn."""
        self._after_move(self._server.set_transform(self.id, mount_of(transform)))

    def set_location(self, location: Vector3D) -> None:
        self._after_move(self._server.set_location(self.id, triple_of(location)))

    def set_simulate_physics(self, enabled: bool = True) -> None:
        """An actor without physics stays put, but as in CARLA a walker's controller still moves it."""
        self._server.set_simulate_physics(self.id, bool(enabled))

    def set_collisions(self, enabled: bool = True) -> None:
        """A walker stays solid."""
        self._server.set_collisions(self.id, bool(enabled))

    def destroy(self) -> bool:
        if not self.is_alive or not self._server.destroy(self.id):
            return False
        self._world._refresh()
        return True

    def __repr__(self) -> str:
        return f"Actor(id={self.id}, type={self.type_id})"

    @property
    def _server(self) -> _native.Server:
        return self._world._server

    def _describe(self, description: ActorDescription) -> None:
        self._description = description
        self.type_id = description.type_id
        self.attributes = description.attributes

    def _motion_in(self, snapshot: Snapshot) -> Motion:
        motion = snapshot.motion_of_other(self.id) or self._last_motion
        return (*motion[:3], *(round(angle, _ANGLE_DIGITS) for angle in motion[3:6]), *motion[6:])

    def _after_move(self, has_come_back: bool) -> None:
        self._world._refresh()

    def _resume(self) -> None:
        """Called when its parent has come back from under the map."""


class Body(Actor):
    """A vehicle, a walker or a prop. A command to it takes effect on the next tick."""

    @property
    def sensors(self) -> dict[str, ServerSideSensor]:
        """Not in CARLA: the cameras and other sensors with readings that the actor carries, by name."""
        return self._world._sensors.on(self.id)

    def set_target_velocity(self, velocity: Vector3D) -> None:
        """The velocity is in the world's axes. A vehicle takes only the component along its heading."""
        self._server.set_velocity(self.id, triple_of(velocity))

    def set_target_angular_velocity(self, angular_velocity: Vector3D) -> None:
        """Turns a vehicle during the next tick, in degrees a second."""
        self._order(self._server.set_angular_velocity, angular_velocity)

    def add_impulse(self, impulse: Vector3D) -> None:
        """The impulse is in N s, in the world's axes."""
        self._order(self._server.add_impulse, impulse)

    def add_force(self, force: Vector3D) -> None:
        """The force is in N, and acts for one tick."""
        self._order(self._server.add_force, force)

    def add_angular_impulse(self, angular_impulse: Vector3D) -> None:
        """As on a CARLA server, the unit is kg cm² deg/s."""
        self._order(self._server.add_angular_impulse, angular_impulse)

    def add_torque(self, torque: Vector3D) -> None:
        """The torque is in kg cm² deg/s², and acts for one tick."""
        self._order(self._server.add_torque, torque)

    def _order(self, call: Callable[[int, tuple[float, float, float]], None], vector: Vector3D) -> None:
        call(self.id, triple_of(vector))
        self._world._pass_on_warnings()

    def _motion_in(self, snapshot: Snapshot) -> Motion:
        return snapshot.motion_of_body(self.id)

    def _after_move(self, has_come_back: bool) -> None:
        """The world forgets the autopilot, the crowd and the lane invasion sensor of a body under the map."""
        if not has_come_back:
            return
        for manager in self._world._managers.values():
            manager.resume(self.id)
        for actor in list(self._world._actors.values()):
            if actor.parent is self:
                actor._resume()


class Vehicle(Body):
    def apply_control(self, control: VehicleControl) -> None:
        flags = bool(control.hand_brake), bool(control.reverse), bool(control.manual_gear_shift)
        self._server.control_vehicle(
            self.id, (control.throttle, control.steer, control.brake, *flags, int(control.gear))
        )

    def get_control(self) -> VehicleControl:
        """The control that drove the last tick, with the gear that is engaged."""
        throttle, steer, brake, hand_brake, reverse, manual, gear = self._world._snapshot.control_of(self.id)
        return VehicleControl(
            throttle, steer, brake, bool(hand_brake), bool(reverse), bool(manual), int(gear)
        )

    def apply_ackermann_control(self, control: VehicleAckermannControl) -> None:
        """A controller then works the pedals and the steering, until another control is applied."""
        self._server.control_by_ackermann(self.id, row_of(control))

    def get_ackermann_controller_settings(self) -> AckermannControllerSettings:
        return AckermannControllerSettings(*self._server.ackermann_settings(self.id))

    def apply_ackermann_controller_settings(self, settings: AckermannControllerSettings) -> None:
        self._server.set_ackermann_settings(self.id, row_of(settings))

    def set_autopilot(self, enabled: bool = True, tm_port: int = 8000) -> None:
        for port, manager in self._world._managers.items():
            if not enabled or port != tm_port:
                manager.release(self)
        if enabled:
            self._world._managers[tm_port].engage(self)
        elif self.is_alive:
            self._server.release_autopilot(self.id)  # The scenario may have engaged it.

    def set_light_state(self, light_state: VehicleLightState) -> None:
        """Cameras see the lamps from the next tick on. No built-in driver sees them."""
        self._server.set_light_flags(self.id, int(light_state) & VehicleLightState.All.value)

    def get_light_state(self) -> VehicleLightState:
        """The lamps that anyone has switched on. Those that are still automatic do not count."""
        return VehicleLightState(self._server.light_flags(self.id))

    def enable_constant_velocity(self, velocity: Vector3D) -> None:
        """The velocity is in the vehicle's own axes, and only its x counts."""
        self._order(self._server.hold_velocity, velocity)

    def disable_constant_velocity(self) -> None:
        self._server.hold_velocity(self.id, None)

    def get_speed_limit(self) -> float:
        """The speed is in km/h."""
        return round(self._server.vehicle_status(self.id)[0] * _KMH, 6)

    def get_traffic_light_state(self) -> TrafficLightState:
        return TrafficLightState(self._server.vehicle_status(self.id)[1])

    def get_traffic_light(self) -> TrafficLight | None:
        return self._world._lights.get(self._server.vehicle_status(self.id)[2])

    def is_at_traffic_light(self) -> bool:
        return self.get_traffic_light() is not None

    def get_physics_control(self) -> VehiclePhysicsControl:
        return physics_control_at(self._server.physics_control(self.id))

    def apply_physics_control(self, physics_control: VehiclePhysicsControl) -> None:
        self._server.apply_physics_control(self.id, row_of(physics_control))
        self._world._pass_on_warnings()

    def get_wheel_steer_angle(self, wheel_location: VehicleWheelLocation) -> float:
        """The angle is in degrees, and the same for both front wheels."""
        return self._server.steer_angle(self.id, VehicleWheelLocation(wheel_location))


class Walker(Body):
    def apply_control(self, control: WalkerControl) -> None:
        """As in CARLA, the velocity is the direction, as long as it is, times the speed."""
        self._server.control_walker(
            self.id, (triple_of(control.direction), control.speed, bool(control.jump))
        )

    def get_control(self) -> WalkerControl:
        """The walker's heading and speed, whoever moves it."""
        forward = self.get_transform().get_forward_vector()
        return WalkerControl(forward, self.get_velocity().dot(forward))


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
            self._server.guide_walker(self.parent.id, None, None, False, "")
        self._started = False

    def go_to_location(self, destination: Vector3D) -> None:
        self._started = True
        self._guide(triple_of(destination))

    def set_max_speed(self, speed: float = 1.4) -> None:
        self._speed = speed
        if self._started:
            self._guide()

    def destroy(self) -> bool:
        self.stop()
        return super().destroy()

    def _resume(self) -> None:
        if self._started:
            self._guide()

    def _guide(self, goal: tuple[float, float, float] | None = None) -> None:
        world = self._world
        salt = "" if world._pedestrians_seed is None else f" {world._pedestrians_seed}"
        jaywalks = random.Random(f"{self.parent.id}{salt}").random() < world._cross_factor
        self._server.guide_walker(self.parent.id, self._speed, goal, jaywalks, salt)


def scenery_actor(world: World, tag: int) -> Actor:
    """Stands for what is no actor, under CARLA's id for it, such as `static.building`."""
    zero = 0.0, 0.0, 0.0
    return Actor(
        world, ActorDescription(0, 0, "other", _native.scenery_id(tag), {}, zero, zero, [tag], "", 0, None)
    )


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
