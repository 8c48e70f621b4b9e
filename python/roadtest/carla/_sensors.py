"""The sensor actors. Their callbacks run during the tick, on the ticking thread."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from .. import _native
from .._frames import Event, Reading
from ._actors import Actor, Body
from ._enums import AttachmentType, CityObjectLabel, LaneChange, LaneMarkingColor
from ._geometry import Transform, Vector3D, compose, mount_of, transform_at
from ._map import LaneMarking, marking_type_of
from ._measurements import (
    CollisionEvent,
    GnssMeasurement,
    Image,
    IMUMeasurement,
    LaneInvasionEvent,
    LidarMeasurement,
    ObstacleDetectionEvent,
    RadarMeasurement,
    SemanticLidarMeasurement,
    SensorData,
)


class Sensor(Actor):
    _callback: Callable[[Any], object] | None = None

    def listen(self, callback: Callable[[Any], object]) -> None:
        if not callable(callback):
            raise TypeError(f"a sensor's callback must be callable, not {callback!r}")
        if not self.is_alive:
            raise RuntimeError("trying to operate on a destroyed actor")
        self._callback = callback
        self._world._sensors.was_listened_to = True

    def stop(self) -> None:
        self._callback = None

    def is_listening(self) -> bool:
        return self._callback is not None

    def destroy(self) -> bool:
        if not self.is_alive:
            return False
        self.stop()
        super().destroy()
        self._world._sensors.remove(self)
        return True


class EventSensor(Sensor):
    """A sensor that reports some of a tick's events."""

    parent: Body

    def _measure(self, events: list[Event]) -> Iterator[SensorData]:
        raise NotImplementedError

    def _stamp(self) -> tuple[int, float, Transform]:
        return self._world._snapshot.tick, self._world._snapshot.time, self.get_transform()


class CollisionSensor(EventSensor):
    def _measure(self, events: list[Event]) -> Iterator[CollisionEvent]:
        own = self.parent
        for event in events:
            pair = event.actor, event.details.get("other")
            if event.kind != "collision" or own._index not in pair:
                continue
            index = pair[pair[0] == own._index]
            if index is None:
                other = Actor(self._world, 0, "static.unknown", own.get_transform())
                away = own.get_transform().get_forward_vector() * -1
            else:
                other = self._world._bodies[index]
                away = (own.get_location() - other.get_location()).make_unit_vector()
            yield CollisionEvent(*self._stamp(), own, other, away * event.details["impulse"])


class LaneInvasionSensor(EventSensor):
    def listen(self, callback: Callable[[Any], object]) -> None:
        self._world._server.watch_lane_invasions(self.parent._index)
        super().listen(callback)

    def _measure(self, events: list[Event]) -> Iterator[LaneInvasionEvent]:
        types = [
            marking_type_of(event.details["mark"])
            for event in events
            if event.kind == "lane_invasion" and event.actor == self.parent._index
        ]
        if not types:
            return
        # A Frame's event has only the marking's type. The rest is that of the nearest marking of that type.
        nearby = self._markings_at_corners()
        crossed = []
        for kind in types:
            found = next((i for i, marking in enumerate(nearby) if marking.type is kind), None)
            unknown = LaneMarking(kind, LaneMarkingColor.Other, LaneChange.NONE, 0.0)
            crossed.append(unknown if found is None else nearby.pop(found))
        yield LaneInvasionEvent(*self._stamp(), self.parent, crossed)

    def _markings_at_corners(self) -> list[LaneMarking]:
        """The markings beside the paths of the parent's four corners in this tick, nearest first."""
        world, box = self._world, self.parent.bounding_box
        box.extent.z = 0.0
        before, after = (
            box.get_world_vertices(self.parent._transform_in(snapshot))[::2]
            for snapshot in (world._previous, world._snapshot)
        )
        paths = zip(before, after, strict=True)
        found = [one for start, end in paths for one in world.get_map()._markings_near(start, end)]
        return [marking for _, marking in sorted(found, key=lambda one: one[0])]


class ServerSideSensor(Sensor):
    """A camera, a lidar, a radar, a GNSS receiver, an IMU or an obstacle sensor."""

    _key: int
    _name: str
    _attachment = AttachmentType.Rigid
    _is_attached = True
    """False once it, or an actor between it and its carrier, is destroyed."""

    def read(self) -> Any:
        """Not in CARLA: this tick's measurement, with no need to listen. None if there is none."""
        if not self.is_alive:
            raise RuntimeError("trying to operate on a destroyed actor")
        return self._world._sensors.read([self]).get(self)

    def set_transform(self, transform: Transform) -> None:
        before = self._at
        try:
            super().set_transform(transform)
        except RuntimeError:
            self._at = before
            raise

    def _on_parent(self) -> Transform:
        if self._attachment is AttachmentType.Rigid or self.parent is None:
            return super()._on_parent()
        lifted = self._attachment is AttachmentType.SpringArm
        return transform_at(_native.spring_arm_mount(mount_of(self._at), lifted))

    def _lineage(self) -> Iterator[Actor]:
        """The sensor, its parent, and so on."""
        actor: Actor | None = self
        while actor is not None:
            yield actor
            actor = actor.parent

    def _carrier(self) -> Body | None:
        """The body that the sensor moves with, directly or through other attachments."""
        return next((actor for actor in self._lineage() if isinstance(actor, Body)), None)

    def _on_carrier(self) -> Transform:
        """The transform in the carrier's axes, or with no carrier in the world's."""
        own, *outer = (actor._on_parent() for actor in self._lineage() if not isinstance(actor, Body))
        for parent in outer:
            own = compose(parent, own)
        return own

    def _measurement(self, reading: Reading) -> SensorData:
        stamp = reading.tick, reading.time, transform_at(reading.transform)
        match reading.kind:
            case "image":
                width, height = reading.values
                return Image(*stamp, reading.raw_data, width, height, float(self.attributes["fov"]))
            case "lidar":
                return LidarMeasurement(*stamp, reading.raw_data, *reading.values)
            case "semantic_lidar":
                return SemanticLidarMeasurement(*stamp, reading.raw_data, *reading.values)
            case "radar":
                return RadarMeasurement(*stamp, reading.raw_data)
            case "gnss":
                return GnssMeasurement(*stamp, *reading.values)
            case "imu":
                accelerometer, gyroscope, compass = reading.values
                return IMUMeasurement(*stamp, Vector3D(*accelerometer), Vector3D(*gyroscope), compass)
            case _:
                index, tag, distance = reading.values
                other = self._scenery(tag) if index is None else self._world._bodies[index]
                return ObstacleDetectionEvent(*stamp, self, other, distance)

    def _scenery(self, tag: int) -> Actor:
        """Stands for what is no actor, under CARLA's id for it, such as `static.building`."""
        label = CityObjectLabel(tag)
        is_unknown = label in (CityObjectLabel.NONE, CityObjectLabel.Other)
        name = "unknown" if is_unknown else label.name.lower().removesuffix("s")
        scenery = Actor(self._world, 0, f"static.{name}", Transform())
        scenery._tags = (tag,)
        return scenery
