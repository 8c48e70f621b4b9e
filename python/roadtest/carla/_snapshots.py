"""A world at one tick, which later ticks do not change."""

from collections.abc import Iterable, Iterator

from .._frames import ACCELERATION, VELOCITY, YAW_RATE, Snapshot
from ._actors import Actor
from ._geometry import Transform, Vector3D, transform_at
from ._missing import Partial
from ._values import Timestamp


class ActorSnapshot(Partial):
    def __init__(self, actor: Actor, snapshot: Snapshot) -> None:
        self.id = actor.id
        self._motion = actor._motion_in(snapshot)

    def get_transform(self) -> Transform:
        return transform_at(self._motion)

    def get_velocity(self) -> Vector3D:
        return Vector3D(*self._motion[VELOCITY])

    def get_angular_velocity(self) -> Vector3D:
        return Vector3D(z=self._motion[YAW_RATE])

    def get_acceleration(self) -> Vector3D:
        return Vector3D(*self._motion[ACCELERATION])


class WorldSnapshot(Partial):
    def __init__(self, id: int, actors: Iterable[Actor], snapshot: Snapshot) -> None:
        self.id = id
        self.frame = self.frame_count = snapshot.tick
        self.elapsed_seconds = self.platform_timestamp = snapshot.time
        self.delta_seconds = snapshot.step
        self.timestamp = Timestamp(snapshot.tick, snapshot.time, snapshot.step, snapshot.time)
        self._actors = {actor.id: actor for actor in actors}
        self._snapshot = snapshot

    def has_actor(self, actor_id: int) -> bool:
        return actor_id in self._actors

    def find(self, actor_id: int) -> ActorSnapshot | None:
        return ActorSnapshot(self._actors[actor_id], self._snapshot) if self.has_actor(actor_id) else None

    def __iter__(self) -> Iterator[ActorSnapshot]:
        return (ActorSnapshot(actor, self._snapshot) for actor in self._actors.values())

    def __len__(self) -> int:
        return len(self._actors)
