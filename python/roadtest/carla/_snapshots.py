"""A world at one tick, which later ticks do not change."""

from collections.abc import Iterable, Iterator

from .._frames import Snapshot
from ._actors import Actor
from ._geometry import Transform, Vector3D
from ._missing import Partial
from ._values import Timestamp


class ActorSnapshot(Partial):
    def __init__(self, actor: Actor, previous: Snapshot, snapshot: Snapshot) -> None:
        self.id = actor.id
        self._actor = actor
        self._previous = previous
        self._snapshot = snapshot

    def get_transform(self) -> Transform:
        return self._actor._transform_in(self._snapshot)

    def get_velocity(self) -> Vector3D:
        return self._actor._velocity_in(self._snapshot)

    def get_angular_velocity(self) -> Vector3D:
        return Vector3D(z=self._actor._yaw_rate_in(self._snapshot))

    def get_acceleration(self) -> Vector3D:
        return self._actor._acceleration_between(self._previous, self._snapshot)


class WorldSnapshot(Partial):
    def __init__(self, id: int, actors: Iterable[Actor], previous: Snapshot, snapshot: Snapshot) -> None:
        self.id = id
        self.frame = self.frame_count = snapshot.tick
        self.elapsed_seconds = self.platform_timestamp = snapshot.time
        self.delta_seconds = snapshot.step
        self.timestamp = Timestamp(snapshot.tick, snapshot.time, snapshot.step, snapshot.time)
        self._actors = {actor.id: actor for actor in actors}
        self._ticks = previous, snapshot

    def has_actor(self, actor_id: int) -> bool:
        return actor_id in self._actors

    def find(self, actor_id: int) -> ActorSnapshot | None:
        return ActorSnapshot(self._actors[actor_id], *self._ticks) if self.has_actor(actor_id) else None

    def __iter__(self) -> Iterator[ActorSnapshot]:
        return (ActorSnapshot(actor, *self._ticks) for actor in self._actors.values())

    def __len__(self) -> int:
        return len(self._actors)
