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


class ActorDescription(NamedTuple):
    """An actor of CARLA's API. An id of 0 is none."""

    id: int
    parent: int
    kind: Literal["vehicle", "walker", "prop", "light", "sign", "sensor", "other"]
    type_id: str
    attributes: dict[str, str]
    box_centre: Triple
    half_size: Triple
    tags: list[int]
    name: str
    """A body's name in the frame, or a sensor's on its carrier."""
    carrier: int
    """The body that a sensor moves with, for as long as the sensor gives readings."""
    sign: Any
    """For a light or a sign, the fields of `SignInfo`."""


class SignInfo(NamedTuple):
    signal: int
    transform: Mount
    triggers: list[tuple[int, float]]
    junction: str | None
    pole_index: int


class Reading(NamedTuple):
    """What a sensor measured in one tick. `values` are those of its `kind` that `raw_data` does not hold."""

    tick: int
    time: float
    transform: Mount
    kind: str
    values: tuple[Any, ...]
    raw_data: bytearray


Motion = tuple[float, ...]
"""An actor's Mount, its velocity, its acceleration and its yaw rate, in metres, seconds and degrees."""

VELOCITY, ACCELERATION, YAW_RATE = slice(6, 9), slice(9, 12), 12
_MOTION = struct.Struct("13d")
_CONTROL = struct.Struct("7d")


class Snapshot(NamedTuple):
    """A whole world at one tick. Motions and controls stay packed until they are asked for."""

    tick: int
    time: float
    step: float
    alive: bytes
    """For each body that there ever was. A body's id is its position here plus 1."""
    others: list[int]
    """The ids of the living actors that are neither bodies, lights nor signs."""
    motions: bytes
    """The bodies', and then those of `others`."""
    controls: bytes
    lights: bytes
    events: list[Any]
    sensed_tick: int
    """The tick of the sensors' readings. It is -1 until an agent's first step."""
    sensor_revision: int
    """Changes when a sensor is attached, moved or detached."""

    def motion_of_body(self, id: int) -> Motion:
        return _MOTION.unpack_from(self.motions, (id - 1) * _MOTION.size)

    def motion_of_other(self, id: int) -> Motion | None:
        if id not in self.others:
            return None
        return _MOTION.unpack_from(self.motions, (len(self.alive) + self.others.index(id)) * _MOTION.size)

    def control_of(self, vehicle: int) -> tuple[float, ...]:
        """In the order of the fields of `VehicleControl`."""
        return _CONTROL.unpack_from(self.controls, (vehicle - 1) * _CONTROL.size)
