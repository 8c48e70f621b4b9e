"""Commands for `Client.apply_batch`."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from ._actors import Actor
from ._blueprints import ActorBlueprint
from ._enums import AttachmentType, VehicleLightState
from ._geometry import Transform
from ._missing import missing
from ._world import World

FutureActor = 0
"""Stands for the spawned actor, in a command that follows a spawn."""


@dataclass
class Response:
    actor_id: int = 0
    error: str = ""

    def has_error(self) -> bool:
        return bool(self.error)


class Command:
    """Calls one method of one actor."""

    _method: ClassVar[str]

    def __init__(self, actor: Actor | int, *arguments: Any, **options: Any) -> None:
        self.actor_id = actor.id if isinstance(actor, Actor) else actor
        self._given = actor if isinstance(actor, Actor) else None
        self._arguments = arguments
        self._options = options

    def _apply(self, world: World, future: int = FutureActor) -> int:
        actor = self._find(world, self.actor_id or future)
        getattr(actor, self._method)(*self._arguments, **self._options)
        return actor.id

    def _find(self, world: World, id: int) -> Actor:
        if self._given is not None and self._given.id == id and self._given.get_world() is not world:
            raise RuntimeError(f"{self._given} is of another world")
        actor = world.get_actor(id)
        if actor is None:
            raise RuntimeError(f"there is no actor {id}")
        return actor


class SpawnActor(Command):
    def __init__(
        self,
        blueprint: ActorBlueprint,
        transform: Transform,
        parent: Actor | int = 0,
        attachment_type: AttachmentType = AttachmentType.Rigid,
        socket_name: str = "",
    ) -> None:
        if socket_name:
            raise missing("sockets to attach an actor to")
        # The blueprint is copied, because scripts change its attributes for each command of a batch.
        super().__init__(parent, *copy.deepcopy((blueprint, transform)), attachment_type)
        self._then: list[Command] = []

    def then(self, command: Command) -> SpawnActor:
        self._then.append(command)
        return self

    def _apply(self, world: World, future: int = FutureActor) -> int:
        blueprint, transform, attachment_type = self._arguments
        parent = self.actor_id or future
        actor = world.spawn_actor(
            blueprint, transform, self._find(world, parent) if parent else None, attachment_type
        )
        for command in self._then:
            command._apply(world, actor.id)
        return actor.id


class DestroyActor(Command):
    _method = "destroy"


class ApplyVehicleControl(Command):
    _method = "apply_control"


class ApplyWalkerControl(Command):
    _method = "apply_control"


class ApplyTransform(Command):
    _method = "set_transform"


class ApplyTargetVelocity(Command):
    _method = "set_target_velocity"


class SetAutopilot(Command):
    _method = "set_autopilot"


class SetSimulatePhysics(Command):
    _method = "set_simulate_physics"


class SetVehicleLightState(Command):
    _method = "set_light_state"

    def __init__(self, actor: Actor | int, light_state: VehicleLightState) -> None:
        super().__init__(actor, light_state)

    @property
    def light_state(self) -> VehicleLightState:
        return VehicleLightState(self._arguments[0])

    @light_state.setter
    def light_state(self, light_state: VehicleLightState) -> None:
        self._arguments = (light_state,)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise missing(f"carla.command.{name}")
