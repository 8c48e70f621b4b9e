"""Vectors, rotations, transforms and boxes, in CARLA 0.9's frame: uphill is positive pitch."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar, overload

from .._frames import Mount, Triple

_Vector = TypeVar("_Vector", bound="Vector3D")
_TINY = 2 * 2.0**-23  # Below this length, CARLA does not scale a vector to 1.


@dataclass
class Vector2D:
    x: float = 0.0
    y: float = 0.0

    def squared_length(self) -> float:
        return self.x * self.x + self.y * self.y

    def length(self) -> float:
        return math.hypot(self.x, self.y)

    def make_unit_vector(self) -> Vector2D:
        return self / self.length() if self.length() > _TINY else Vector2D(self.x, self.y)

    def __add__(self, other: Vector2D) -> Vector2D:
        return Vector2D(self.x + other.x, self.y + other.y)

    def __sub__(self, other: Vector2D) -> Vector2D:
        return Vector2D(self.x - other.x, self.y - other.y)

    def __mul__(self, factor: float) -> Vector2D:
        return Vector2D(self.x * factor, self.y * factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> Vector2D:
        return Vector2D(self.x / divisor, self.y / divisor)

    __rtruediv__ = __truediv__  # In CARLA `2 / v` is `v / 2`.

    def __iadd__(self, other: Vector2D) -> Vector2D:
        return self._become(self + other)

    def __isub__(self, other: Vector2D) -> Vector2D:
        return self._become(self - other)

    def __imul__(self, factor: float) -> Vector2D:
        return self._become(self * factor)

    __hash__ = object.__hash__

    def __str__(self) -> str:
        return f"Vector2D(x={self.x:f}, y={self.y:f})"

    def _become(self, other: Vector2D) -> Vector2D:
        self.x, self.y = other.x, other.y
        return self


class Vector3D:
    """The in-place operators change the vector itself, so every name for it sees the change."""

    x: float
    y: float
    z: float
    __array_ufunc__ = None  # A NumPy number times a vector is then a vector.

    def __init__(
        self, x: float | Vector3D = 0.0, y: float = 0.0, z: float = 0.0, *, rhs: Vector3D | None = None
    ) -> None:
        if rhs is not None:
            x = rhs
        if isinstance(x, Vector3D):
            other = x
            x, y, z = other.x, other.y, other.z
        self.x = float(x)
        self.y = float(y)
        self.z = float(z)

    def squared_length(self) -> float:
        return self.dot(self)

    def length(self) -> float:
        return math.hypot(self.x, self.y, self.z)

    def make_unit_vector(self, epsilon: float = _TINY) -> Vector3D:
        return self / self.length() if self.length() > max(epsilon, 0) else Vector3D(self)

    def dot(self, vector: Vector3D) -> float:
        return self.x * vector.x + self.y * vector.y + self.z * vector.z

    def dot_2d(self, vector: Vector3D) -> float:
        return self.x * vector.x + self.y * vector.y

    def cross(self, vector: Vector3D) -> Vector3D:
        return Vector3D(
            self.y * vector.z - self.z * vector.y,
            self.z * vector.x - self.x * vector.z,
            self.x * vector.y - self.y * vector.x,
        )

    def distance(self, vector: Vector3D) -> float:
        return math.hypot(self.x - vector.x, self.y - vector.y, self.z - vector.z)

    def distance_2d(self, vector: Vector3D) -> float:
        return math.hypot(self.x - vector.x, self.y - vector.y)

    def distance_squared(self, vector: Vector3D) -> float:
        return (self - vector).squared_length()

    def distance_squared_2d(self, vector: Vector3D) -> float:
        return (self.x - vector.x) ** 2 + (self.y - vector.y) ** 2

    def get_vector_angle(self, vector: Vector3D) -> float:
        """The angle between the two vectors, in radians."""
        return math.atan2(self.cross(vector).length(), self.dot(vector))

    def __add__(self, other: Vector3D) -> Vector3D:
        return Vector3D(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: Vector3D) -> Vector3D:
        return Vector3D(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> Vector3D:
        return Vector3D(self.x * factor, self.y * factor, self.z * factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> Vector3D:
        return Vector3D(self.x / divisor, self.y / divisor, self.z / divisor)

    __rtruediv__ = __truediv__  # In CARLA `2 / v` is `v / 2`.

    def __iadd__(self: _Vector, other: Vector3D) -> _Vector:
        return self._become(self + other)

    def __isub__(self: _Vector, other: Vector3D) -> _Vector:
        return self._become(self - other)

    def __imul__(self: _Vector, factor: float) -> _Vector:
        return self._become(self * factor)

    def __abs__(self) -> Vector3D:
        return Vector3D(abs(self.x), abs(self.y), abs(self.z))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vector3D) and (self.x, self.y, self.z) == (other.x, other.y, other.z)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"{type(self).__name__}(x={self.x:f}, y={self.y:f}, z={self.z:f})"

    def _become(self: _Vector, other: Vector3D) -> _Vector:
        self.x, self.y, self.z = other.x, other.y, other.z
        return self


class Location(Vector3D):
    def distance(self, location: Vector3D) -> float:
        return math.hypot(self.x - location.x, self.y - location.y, self.z - location.z)


@dataclass
class Rotation:
    """Pitch, yaw and roll, in degrees."""

    pitch: float = 0.0
    yaw: float = 0.0
    roll: float = 0.0

    def get_forward_vector(self) -> Vector3D:
        pitch, yaw = math.radians(self.pitch), math.radians(self.yaw)
        return Vector3D(math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), math.sin(pitch))

    def get_right_vector(self) -> Vector3D:
        yaw, roll = math.radians(self.yaw), math.radians(self.roll)
        level = Vector3D(-math.sin(yaw), math.cos(yaw))
        if roll == 0:
            return level
        return level * math.cos(roll) - self.get_forward_vector().cross(level) * math.sin(roll)

    def get_up_vector(self) -> Vector3D:
        return self.get_forward_vector().cross(self.get_right_vector())

    __hash__ = object.__hash__

    def __str__(self) -> str:
        return f"Rotation(pitch={self.pitch:f}, yaw={self.yaw:f}, roll={self.roll:f})"

    def _axes(self) -> tuple[Vector3D, Vector3D, Vector3D]:
        forward, right = self.get_forward_vector(), self.get_right_vector()
        return forward, right, forward.cross(right)


class Transform:
    """As in CARLA, reading `location` or `rotation` gives a live reference, and assigning copies into it."""

    def __init__(self, location: Vector3D | None = None, rotation: Rotation | None = None) -> None:
        self._location = Location(location or 0.0)
        self._rotation = Rotation(rotation.pitch, rotation.yaw, rotation.roll) if rotation else Rotation()

    @property
    def location(self) -> Location:
        return self._location

    @location.setter
    def location(self, value: Vector3D) -> None:
        self._location._become(value)

    @property
    def rotation(self) -> Rotation:
        return self._rotation

    @rotation.setter
    def rotation(self, value: Rotation) -> None:
        own = self._rotation
        own.pitch, own.yaw, own.roll = value.pitch, value.yaw, value.roll

    def get_forward_vector(self) -> Vector3D:
        return self._rotation.get_forward_vector()

    def get_right_vector(self) -> Vector3D:
        return self._rotation.get_right_vector()

    def get_up_vector(self) -> Vector3D:
        return self._rotation.get_up_vector()

    def transform_vector(self, in_point: Vector3D) -> Vector3D:
        """As in CARLA, this and the next two methods also change their argument in place."""
        forward, right, up = self._rotation._axes()
        return Vector3D(in_point._become(forward * in_point.x + right * in_point.y + up * in_point.z))

    @overload
    def transform(self, in_point: Vector3D) -> Vector3D: ...

    @overload
    def transform(self, in_point: list[_Vector]) -> None: ...

    def transform(self, in_point: Vector3D | list[_Vector]) -> Vector3D | None:
        """Given a list, it changes each point in place and returns nothing."""
        if isinstance(in_point, list):
            for point in in_point:
                self.transform(point)
            return None
        return Vector3D(in_point._become(self.transform_vector(in_point) + self._location))

    def inverse_transform(self, in_point: Vector3D) -> Vector3D:
        offset = in_point - self._location
        return Vector3D(in_point._become(Vector3D(*(axis.dot(offset) for axis in self._rotation._axes()))))

    def get_matrix(self) -> list[list[float]]:
        columns = (*self._rotation._axes(), self._location)
        return [[getattr(column, row) for column in columns] for row in "xyz"] + [[0.0, 0.0, 0.0, 1.0]]

    def get_inverse_matrix(self) -> list[list[float]]:
        rows = [[axis.x, axis.y, axis.z, -axis.dot(self._location)] for axis in self._rotation._axes()]
        return [*rows, [0.0, 0.0, 0.0, 1.0]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Transform) and vars(self) == vars(other)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"Transform({self._location}, {self._rotation})"


def transform_of(x: float, y: float, z: float, yaw: float, pitch: float) -> Transform:
    """Converts one of roadtest's poses, whose pitch has the opposite sign to CARLA's."""
    transform = Transform.__new__(Transform)
    transform._location = Location(x, y, z)
    transform._rotation = Rotation(0.0 - pitch, yaw)
    return transform


def mount_of(transform: Transform) -> Mount:
    at, turn = transform.location, transform.rotation
    return at.x, at.y, at.z, turn.pitch, turn.yaw, turn.roll


def transform_at(mount: Sequence[float]) -> Transform:
    """Takes the first six numbers."""
    transform = Transform.__new__(Transform)
    transform._location = Location(mount[0], mount[1], mount[2])
    transform._rotation = Rotation(mount[3], mount[4], mount[5])
    return transform


def triple_of(vector: Vector3D) -> Triple:
    return vector.x, vector.y, vector.z


class BoundingBox:
    """`extent` is half the box's size."""

    actor_id = 0

    def __init__(self, location: Vector3D | None = None, extent: Vector3D | None = None) -> None:
        self.location = Location(location or 0.0)
        self.extent = Vector3D(extent or 0.0)
        self.rotation = Rotation()

    def get_local_vertices(self) -> list[Location]:
        return self.get_world_vertices(Transform())

    def get_world_vertices(self, bbox_transform: Transform) -> list[Location]:
        centre = bbox_transform.transform(Location(self.location))
        forward, right, up = map(bbox_transform.transform_vector, self.rotation._axes())
        half = self.extent
        corners = itertools.product((-half.x, half.x), (-half.y, half.y), (-half.z, half.z))
        return [Location(centre + forward * x + right * y + up * z) for x, y, z in corners]

    def contains(self, point: Vector3D, bbox_transform: Transform) -> bool:
        """Whether the point is inside the box. As in CARLA, the box's own rotation is ignored."""
        offset = abs(bbox_transform.inverse_transform(Location(point)) - self.location)
        return offset.x <= self.extent.x and offset.y <= self.extent.y and offset.z <= self.extent.z

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BoundingBox) and vars(self) == vars(other)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        extent = repr(self.extent).replace("Vector3D", "Extent")
        return f"BoundingBox({self.location}, {extent}, {self.rotation})"
