"""Commands for `Client.apply_batch`.

A command takes its actor as an `Actor` or as an id. As in CARLA it copies its other arguments, so a script
may change one control or blueprint for each command of a batch.
"""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from ._actors import Actor
from ._blueprints import ActorBlueprint
from ._enums import AttachmentType, VehicleLightState
from ._geometry import Transform, Vector3D
from ._missing import missing
from ._physics import VehicleAckermannControl, VehiclePhysicsControl
from ._values import VehicleControl, WalkerControl
from ._world import World

FutureActor = 0
"""Stands for the spawned actor, in a command that follows a spawn."""


@dataclass
class Response:
    actor_id: int = 0
    error: str = ""

    def has_error(self) -> bool:
        return bool(self.error)


def _id_of(actor: Actor | int, id: int | None) -> int:
    if id is None:
        return actor.id if isinstance(actor, Actor) else actor
    if isinstance(actor, Actor) or actor != FutureActor:
        raise TypeError("a command takes an actor or an id, but not both")
    return id


def _copy_of(transform: Transform | None) -> Transform:
    return Transform(transform.location, transform.rotation) if transform else Transform()


class Command:
    _given: Actor | int
    """The actor as it was given, which may be of another world than the one that has its id."""

    def _apply(self, world: World, future: int = FutureActor) -> int:
        """Carries the command out, and returns the id of its actor."""
        raise NotImplementedError

    def _find(self, world: World, id: int) -> Actor:
        if isinstance(self._given, Actor) and self._given.id == id and self._given.get_world() is not world:
            raise RuntimeError(f"{self._given} is of another world")
        actor = world.get_actor(id)
        if actor is None:
            raise RuntimeError(f"there is no actor {id}")
        return actor


class SpawnActor(Command):
    def __init__(
        self,
        blueprint: ActorBlueprint | None = None,
        transform: Transform | None = None,
        parent: Actor | int = 0,
        attachment_type: AttachmentType = AttachmentType.Rigid,
        socket_name: str = "",
        *,
        parent_id: int | None = None,
    ) -> None:
        if socket_name:
            raise missing("sockets to attach an actor to")
        self.transform = _copy_of(transform)
        self.parent_id = _id_of(parent, parent_id)
        self.attachment_type = attachment_type
        self.socket_name = socket_name
        self._given = parent
        self._blueprint = copy.deepcopy(blueprint)
        self._then: list[Command] = []

    def then(self, command: Command) -> SpawnActor:
        self._then.append(command)
        return self

    def _apply(self, world: World, future: int = FutureActor) -> int:
        if self._blueprint is None:
            raise RuntimeError("the SpawnActor command has no blueprint")
        parent_id = self.parent_id or future
        parent = self._find(world, parent_id) if parent_id else None
        actor = world.spawn_actor(self._blueprint, self.transform, parent, self.attachment_type)
        for command in self._then:
            command._apply(world, actor.id)
        return actor.id


class _ActorCommand(Command):
    """Calls one method of one actor."""

    _method: ClassVar[str]
    _arguments: ClassVar[tuple[str, ...]] = ()
    """The names of the attributes that are passed to the method."""

    def __init__(self, actor: Actor | int = FutureActor, *, actor_id: int | None = None) -> None:
        self.actor_id = _id_of(actor, actor_id)
        self._given = actor

    def _apply(self, world: World, future: int = FutureActor) -> int:
        actor = self._find(world, self.actor_id or future)
        getattr(actor, self._method)(*(getattr(self, name) for name in self._arguments))
        return actor.id


class DestroyActor(_ActorCommand):
    _method = "destroy"


class ApplyVehicleControl(_ActorCommand):
    _method = "apply_control"
    _arguments = ("control",)

    def __init__(
        self,
        actor: Actor | int = FutureActor,
        control: VehicleControl | None = None,
        *,
        actor_id: int | None = None,
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.control = copy.copy(control) if control else VehicleControl()


class ApplyWalkerControl(_ActorCommand):
    _method = "apply_control"
    _arguments = ("control",)

    def __init__(
        self,
        actor: Actor | int = FutureActor,
        control: WalkerControl | None = None,
        *,
        actor_id: int | None = None,
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.control = copy.deepcopy(control) if control else WalkerControl()


class ApplyTransform(_ActorCommand):
    _method = "set_transform"
    _arguments = ("transform",)

    def __init__(
        self,
        actor: Actor | int = FutureActor,
        transform: Transform | None = None,
        *,
        actor_id: int | None = None,
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.transform = _copy_of(transform)


class ApplyTargetVelocity(_ActorCommand):
    _method = "set_target_velocity"
    _arguments = ("velocity",)

    def __init__(
        self,
        actor: Actor | int = FutureActor,
        velocity: Vector3D | None = None,
        *,
        actor_id: int | None = None,
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.velocity = Vector3D(velocity or 0.0)


class ApplyVehicleAckermannControl(_ActorCommand):
    _method = "apply_ackermann_control"
    _arguments = ("control",)

    def __init__(
        self,
        actor: Actor | int = FutureActor,
        control: VehicleAckermannControl | None = None,
        *,
        actor_id: int | None = None,
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.control = copy.copy(control) if control else VehicleAckermannControl()


class ApplyVehiclePhysicsControl(_ActorCommand):
    _method = "apply_physics_control"
    _arguments = ("physics_control",)

    def __init__(
        self,
        actor: Actor | int = FutureActor,
        physics_control: VehiclePhysicsControl | None = None,
        *,
        actor_id: int | None = None,
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.physics_control = copy.deepcopy(physics_control) if physics_control else VehiclePhysicsControl()


class ApplyTargetAngularVelocity(_ActorCommand):
    _method = "set_target_angular_velocity"
    _arguments = ("angular_velocity",)

    def __init__(
        self,
        actor: Actor | int = FutureActor,
        angular_velocity: Vector3D | None = None,
        *,
        actor_id: int | None = None,
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.angular_velocity = Vector3D(angular_velocity or 0.0)


class ApplyImpulse(_ActorCommand):
    _method = "add_impulse"
    _arguments = ("impulse",)

    def __init__(
        self,
        actor: Actor | int = FutureActor,
        impulse: Vector3D | None = None,
        *,
        actor_id: int | None = None,
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.impulse = Vector3D(impulse or 0.0)


class ApplyForce(_ActorCommand):
    _method = "add_force"
    _arguments = ("force",)

    def __init__(
        self, actor: Actor | int = FutureActor, force: Vector3D | None = None, *, actor_id: int | None = None
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.force = Vector3D(force or 0.0)


class ApplyAngularImpulse(_ActorCommand):
    _method = "add_angular_impulse"
    _arguments = ("impulse",)

    def __init__(
        self,
        actor: Actor | int = FutureActor,
        impulse: Vector3D | None = None,
        *,
        actor_id: int | None = None,
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.impulse = Vector3D(impulse or 0.0)


class ApplyTorque(_ActorCommand):
    _method = "add_torque"
    _arguments = ("torque",)

    def __init__(
        self, actor: Actor | int = FutureActor, torque: Vector3D | None = None, *, actor_id: int | None = None
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.torque = Vector3D(torque or 0.0)


class SetAutopilot(_ActorCommand):
    _method = "set_autopilot"
    _arguments = ("enabled", "tm_port")

    def __init__(
        self,
        actor: Actor | int = FutureActor,
        enabled: bool = False,
        tm_port: int = 8000,
        *,
        actor_id: int | None = None,
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.enabled = enabled
        self.tm_port = tm_port


class SetSimulatePhysics(_ActorCommand):
    _method = "set_simulate_physics"
    _arguments = ("enabled",)

    def __init__(
        self, actor: Actor | int = FutureActor, enabled: bool = False, *, actor_id: int | None = None
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.enabled = enabled


class SetVehicleLightState(_ActorCommand):
    _method = "set_light_state"
    _arguments = ("light_state",)

    def __init__(
        self,
        actor: Actor | int = FutureActor,
        light_state: int = VehicleLightState.NONE,
        *,
        actor_id: int | None = None,
    ) -> None:
        super().__init__(actor, actor_id=actor_id)
        self.light_state = int(light_state)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise missing(f"carla.command.{name}")
