"""The sensor actors. Their callbacks run during the tick, on the ticking thread."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from .._frames import Event, Reading
from ._actors import Actor, Body, scenery_actor
from ._enums import CityObjectLabel, LaneChange, LaneMarkingColor
from ._geometry import Transform, Vector3D, mount_of, transform_at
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


class EventSensor(Sensor):
    """A sensor that reports some of a tick's events."""

    parent: Body

    def _measure(self, events: list[Event]) -> Iterator[SensorData]:
        raise NotImplementedError

    def _stamp(self) -> tuple[int, float, Transform]:
        return self._world._snapshot.tick, self._world._snapshot.time, self.get_transform()


class CollisionSensor(EventSensor):
    def _measure(self, events: list[Event]) -> Iterator[CollisionEvent]:
        if not any(event.kind == "collision" for event in events):
            return
        for id, impulse in self._server.collisions(self.id):
            other = self._world._bodies.get(id) or self._map_object()
            yield CollisionEvent(*self._stamp(), self.parent, other, Vector3D(*impulse))

    def _map_object(self) -> Actor:
        """Where it stands is not known, so it tells where it was hit."""
        other = scenery_actor(self._world, CityObjectLabel.NONE)
        other._last_motion = (*mount_of(self.parent.get_transform()), *other._last_motion[6:])
        return other


class LaneInvasionSensor(EventSensor):
    def listen(self, callback: Callable[[Any], object]) -> None:
        self._server.watch_lane_invasions(self.parent.id)
        super().listen(callback)

    def _resume(self) -> None:
        if self.is_listening():
            self._server.watch_lane_invasions(self.parent.id)

    def _measure(self, events: list[Event]) -> Iterator[LaneInvasionEvent]:
        types = [
            marking_type_of(event.details["mark"])
            for event in events
            if event.kind == "lane_invasion" and event.actor == self.parent.id - 1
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
            box.get_world_vertices(transform_at(self.parent._motion_in(snapshot)))[::2]
            for snapshot in (world._previous, world._snapshot)
        )
        paths = zip(before, after, strict=True)
        found = [one for start, end in paths for one in world.get_map()._markings_near(start, end)]
        return [marking for _, marking in sorted(found, key=lambda one: one[0])]


class ServerSideSensor(Sensor):
    """A camera, a lidar, a radar, a GNSS receiver, an IMU or an obstacle sensor."""

    def read(self) -> Any:
        """Not in CARLA: this tick's measurement, with no need to listen. None if there is none."""
        if not self.is_alive:
            raise RuntimeError("trying to operate on a destroyed actor")
        return self._world._sensors.read([self]).get(self)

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
                id, tag, distance = reading.values
                other = self._world._bodies.get(id) or scenery_actor(self._world, tag)
                return ObstacleDetectionEvent(*stamp, self, other, distance)
