"""The plain values in which the native module gives a frame."""

import struct
from typing import Any, Literal, NamedTuple

Triple = tuple[float, float, float]
Mount = tuple[float, float, float, float, float, float]
"""x, y, z, pitch, yaw and roll, as in CARLA's Transform."""


class ActorInfo(NamedTuple):
    """What never changes about an actor."""

    name: str
    role: str
    blueprint: str
    kind: Literal["vehicle", "walker", "prop"]
    half_size: Triple
    box_centre: Triple


class State(NamedTuple):
    """One actor at one tick, in metres, seconds and degrees. Uphill is negative pitch."""

    time: float
    x: float
    y: float
    z: float
    yaw: float
    pitch: float
    speed: float
    vx: float
    vy: float
    vz: float
    yaw_rate: float
    throttle: float
    brake: float
    steer: float
    hand_brake: float
    reverse: float
    gear: float


class Event(NamedTuple):
    """Something that happened in one tick. Actors are given by their index in the frame."""

    time: float
    kind: str
    actor: int | None
    details: dict[str, Any]


class SensorInfo(NamedTuple):
    """A sensor on a body. Its `role_name` attribute is unique on that body."""

    key: int
    parent: int
    blueprint: str
    attributes: dict[str, str]
    mount: Mount


class Reading(NamedTuple):
    """What a sensor measured in one tick. `values` are those of its `kind` that `raw_data` does not hold."""

    tick: int
    time: float
    transform: Mount
    kind: str
    values: tuple[Any, ...]
    raw_data: bytearray


_ROW = struct.Struct(f"{len(State._fields)}d")


class Snapshot(NamedTuple):
    """A whole world at one tick. States stay packed until they are asked for."""

    tick: int
    time: float
    step: float
    new_actors: list[Any]
    new_colours: list[tuple[int, int, int] | None]
    """For each new actor that is a vehicle, the colour in which it is drawn."""
    states: bytes
    present: bytes
    lights: bytes
    events: list[Any]
    sensed_tick: int
    """The tick of the sensors' readings. It is -1 until an agent's first step."""
    sensor_revision: int
    """Changes when a sensor is attached, moved or detached."""

    def state(self, actor: int) -> State:
        return State._make(_ROW.unpack_from(self.states, actor * _ROW.size))
