"""Keeps a world's sensor actors in step with the server's sensors, and runs their callbacks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .._frames import Event, Reading, SensorInfo
from ._actors import Actor
from ._blueprints import ActorBlueprint, sensor_blueprint
from ._enums import AttachmentType
from ._geometry import Transform, mount_of, transform_at
from ._measurements import SensorData
from ._sensors import EventSensor, Sensor, ServerSideSensor

if TYPE_CHECKING:
    from ._world import World


class SensorManager:
    def __init__(self, world: World) -> None:
        self._world = world
        self._sensors: list[Sensor] = []
        self._spawned: set[int] = set()
        self._revision = 0
        self.was_listened_to = False

    def spawn(
        self, blueprint: ActorBlueprint, at: Transform, parent: Actor | None, attachment: AttachmentType
    ) -> ServerSideSensor:
        sensor = ServerSideSensor(self._world, 0, blueprint.id, at, parent)
        if not all(one.is_alive for one in sensor._lineage() if one is not sensor):
            raise RuntimeError(f"{blueprint.id} cannot be attached to {parent}, which was destroyed")
        sensor.attributes = {one.id: str(one) for one in blueprint}
        sensor._attachment = attachment
        carrier = sensor._carrier()
        index = None if carrier is None else carrier._index
        sensor._key, sensor._name, ignored = self._world._server.spawn_sensor(
            blueprint.id, blueprint._changes(), mount_of(sensor._on_carrier()), index
        )
        self._register(sensor)
        self._spawned.add(sensor._key)
        for attribute in ignored:
            self._world._warn_once(f"the attribute {attribute} of {blueprint.id} has no effect in roadtest")
        return sensor

    def update(self, revision: int) -> None:
        """Follows what the scenario and other clients have done to the sensors on bodies."""
        if revision == self._revision:
            return
        self._revision = revision
        known = {sensor._key: sensor for sensor in self._server_side()}
        attached = [SensorInfo(*info) for info in self._world._server.attached_sensors()]
        for key in sorted(known.keys() - {info.key for info in attached}):
            if known[key]._carrier():
                known[key].destroy()
        for info in attached:
            if info.key not in known:
                parent = self._world._bodies[info.parent]
                sensor = known[info.key] = ServerSideSensor(self._world, 0, "", Transform(), parent)
                sensor._key, sensor._name = info.key, info.attributes["role_name"]
                self._register(sensor)
            if info.key not in self._spawned:
                _describe(known[info.key], info)

    def add(self, sensor: Sensor) -> None:
        self._sensors.append(sensor)

    def remove(self, sensor: Sensor) -> None:
        self._sensors.remove(sensor)

    def detach(self, destroyed: Actor) -> None:
        """Ends the readings of the sensors that are this actor, or are attached to it."""
        for sensor in self._server_side():
            if destroyed in sensor._lineage():
                self._world._server.destroy_sensor(sensor._key)
                self._spawned.discard(sensor._key)
                sensor._is_attached = False
                if carrier := sensor._carrier():
                    del carrier._sensors[sensor._name]

    def stop_all(self) -> None:
        for sensor in self._sensors:
            sensor.stop()

    def follow(self, moved: Actor) -> None:
        """Moves the sensors that are this actor, or are attached to it."""
        for sensor in self._server_side():
            if moved in sensor._lineage():
                self._world._server.move_sensor(sensor._key, mount_of(sensor._on_carrier()))

    def read(self, sensors: list[ServerSideSensor]) -> dict[Sensor, SensorData]:
        """The present tick's measurement of each sensor that has one."""
        if self._world._settings.no_rendering_mode and any(map(_is_camera, sensors)):
            self._world._warn_once("cameras give no images while no_rendering_mode is set")
            sensors = [sensor for sensor in sensors if not _is_camera(sensor)]
        readings = self._world._server.read_sensors([sensor._key for sensor in sensors]) if sensors else []
        return {
            sensor: sensor._measurement(Reading(*reading))
            for sensor, reading in zip(sensors, readings, strict=True)
            if reading is not None
        }

    def deliver(self, new_events: list[Any], has_new_readings: bool) -> None:
        """Runs the callbacks, in the order in which their sensors were spawned."""
        if not self._sensors or not (new_events or has_new_readings):
            return
        listening = [sensor for sensor in self._sensors if sensor.is_listening()]
        due = [sensor for sensor in listening if has_new_readings and isinstance(sensor, ServerSideSensor)]
        measured = self.read(due)
        events = [Event(*event) for event in new_events]
        for sensor in listening:
            if isinstance(sensor, EventSensor):
                _call_back(sensor, sensor._measure(events))
            elif sensor in measured:
                _call_back(sensor, [measured[sensor]])

    def _server_side(self) -> list[ServerSideSensor]:
        return [one for one in self._sensors if isinstance(one, ServerSideSensor) and one._is_attached]

    def _register(self, sensor: ServerSideSensor) -> None:
        sensor.id = next(self._world._ids)
        self._world._actors[sensor.id] = sensor
        self.add(sensor)
        if carrier := sensor._carrier():
            carrier._sensors[sensor._name] = sensor


def _describe(sensor: ServerSideSensor, info: SensorInfo) -> None:
    sensor.type_id, sensor._at = info.blueprint, transform_at(info.mount)
    sensor.attributes = {one.id: str(one) for one in sensor_blueprint(info.blueprint)} | info.attributes


def _is_camera(sensor: Sensor) -> bool:
    return sensor.type_id.startswith("sensor.camera.")


def _call_back(sensor: Sensor, measurements: Iterable[SensorData]) -> None:
    for measurement in measurements:
        if sensor._callback is not None:  # An earlier callback may have stopped the sensor.
            sensor._callback(measurement)
