"""Reads a world's sensors, and runs their callbacks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .._frames import Event, Reading
from ._measurements import SensorData
from ._sensors import EventSensor, Sensor, ServerSideSensor

if TYPE_CHECKING:
    from ._world import World


class SensorManager:
    def __init__(self, world: World) -> None:
        self._world = world
        self.living: dict[int, Sensor] = {}
        self.was_listened_to = False

    def on(self, carrier: int) -> dict[str, ServerSideSensor]:
        """By name, the sensors with readings that a body carries."""
        return {
            sensor._description.name: sensor
            for sensor in self.living.values()
            if isinstance(sensor, ServerSideSensor) and sensor._description.carrier == carrier
        }

    def read(self, sensors: list[ServerSideSensor]) -> dict[Sensor, SensorData]:
        """The present tick's measurement of each sensor that has one."""
        if self._world._settings.no_rendering_mode and any(map(_is_camera, sensors)):
            self._world._warn_once("cameras give no images while no_rendering_mode is set")
            sensors = [sensor for sensor in sensors if not _is_camera(sensor)]
        readings = self._world._server.read_sensors([sensor.id for sensor in sensors]) if sensors else []
        return {
            sensor: sensor._measurement(Reading(*reading))
            for sensor, reading in zip(sensors, readings, strict=True)
            if reading is not None
        }

    def deliver(self, new_events: list[Any], has_new_readings: bool) -> None:
        """Runs the callbacks, in the order in which their sensors were spawned."""
        if not self.living or not (new_events or has_new_readings):
            return
        listening = [sensor for sensor in self.living.values() if sensor.is_listening()]
        due = [sensor for sensor in listening if has_new_readings and isinstance(sensor, ServerSideSensor)]
        measured = self.read(due)
        events = [Event(*event) for event in new_events]
        for sensor in listening:
            if isinstance(sensor, EventSensor) and sensor.is_listening():
                _call_back(sensor, sensor._measure(events))
            elif sensor in measured:
                _call_back(sensor, [measured[sensor]])


def _is_camera(sensor: Sensor) -> bool:
    return sensor.type_id.startswith("sensor.camera.")


def _call_back(sensor: Sensor, measurements: Iterable[SensorData]) -> None:
    for measurement in measurements:
        if sensor._callback is not None:  # An earlier callback may have stopped the sensor.
            sensor._callback(measurement)
