"""What sensors give to their callbacks. A measurement owns its data, so later ticks do not change it."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from .. import _native
from ._actors import Actor
from ._enums import ColorConverter
from ._geometry import Location, Transform, Vector3D
from ._map import LaneMarking
from ._missing import Partial
from ._values import Color

_Item = TypeVar("_Item")
_Path = str | os.PathLike[str]

_PICTURE_FORMATS = ".avif .bmp .exr .gif .hdr .heic .jp2 .jpeg .jpg .pgm .png .ppm .tga .tif .tiff .webp"
_DATA_FORMATS = ".bin .csv .e57 .json .las .laz .npy .npz .obj .pcd .ply .pts .raw .txt .xyz"
_KNOWN_FORMATS = {*_PICTURE_FORMATS.split(), *_DATA_FORMATS.split()}


@dataclass
class SensorData(Partial):
    frame: int
    timestamp: float
    transform: Transform

    @property
    def frame_number(self) -> int:
        return self.frame

    def __str__(self) -> str:
        return f"{type(self).__name__}(frame={self.frame}, timestamp={self.timestamp:f}{self._summary()})"

    def _summary(self) -> str:
        return ""


@dataclass
class CollisionEvent(SensorData):
    """The impulse is in N s, and points from `other_actor`'s origin to `actor`'s."""

    actor: Actor
    other_actor: Actor
    normal_impulse: Vector3D

    def _summary(self) -> str:
        return f", other_actor={self.other_actor}"


@dataclass
class LaneInvasionEvent(SensorData):
    actor: Actor
    crossed_lane_markings: list[LaneMarking]


@dataclass
class ObstacleDetectionEvent(SensorData):
    """As in CARLA, `actor` is the sensor itself."""

    actor: Actor
    other_actor: Actor
    distance: float

    def _summary(self) -> str:
        return f", other_actor={self.other_actor}"


@dataclass
class GnssMeasurement(SensorData):
    latitude: float
    longitude: float
    altitude: float

    def _summary(self) -> str:
        return f", lat={self.latitude:f}, lon={self.longitude:f}, alt={self.altitude:f}"


@dataclass
class IMUMeasurement(SensorData):
    """In m/s² and rad/s, in the sensor's axes. The compass is in radians, clockwise from north."""

    accelerometer: Vector3D
    gyroscope: Vector3D
    compass: float

    def _summary(self) -> str:
        return f", accelerometer={self.accelerometer}, gyroscope={self.gyroscope}, compass={self.compass:f}"


@dataclass
class LidarDetection:
    point: Location = field(default_factory=Location)
    intensity: float = 0.0

    def __str__(self) -> str:
        return f"LidarDetection({_coordinates(self.point)}, intensity={self.intensity:f})"


@dataclass
class SemanticLidarDetection:
    point: Location = field(default_factory=Location)
    cos_inc_angle: float = 0.0
    object_idx: int = 0
    object_tag: int = 0

    def __str__(self) -> str:
        return (
            f"SemanticLidarDetection({_coordinates(self.point)}, cos_inc_angle={self.cos_inc_angle:f}, "
            f"object_idx={self.object_idx}, object_tag={self.object_tag})"
        )


@dataclass
class RadarDetection:
    """The velocity is along the ray, and negative when closing. Angles are in radians."""

    velocity: float = 0.0
    azimuth: float = 0.0
    altitude: float = 0.0
    depth: float = 0.0

    def __str__(self) -> str:
        return (
            f"RadarDetection(velocity={self.velocity:f}, azimuth={self.azimuth:f}, "
            f"altitude={self.altitude:f}, depth={self.depth:f})"
        )


def _coordinates(point: Vector3D) -> str:
    return f"x={point.x:f}, y={point.y:f}, z={point.z:f}"


@dataclass
class _Array(SensorData, Generic[_Item]):
    """A measurement that is a sequence of packed items."""

    _layout: ClassVar[struct.Struct]
    _data: bytearray = field(repr=False)

    @property
    def raw_data(self) -> memoryview:
        return memoryview(self._data).toreadonly()

    def __len__(self) -> int:
        return len(self._data) // self._layout.size

    def __iter__(self) -> Iterator[_Item]:
        return map(self._unpack, self._layout.iter_unpack(self._data))

    def __getitem__(self, position: int) -> _Item:
        return self._unpack(self._layout.unpack_from(self._data, self._offset(position)))

    def __setitem__(self, position: int, item: _Item) -> None:
        self._layout.pack_into(self._data, self._offset(position), *self._pack(item))

    def _offset(self, position: int) -> int:
        if isinstance(position, slice):
            raise TypeError(f"a carla.{type(self).__name__} cannot be sliced: use list(), or its raw_data")
        return range(len(self))[position] * self._layout.size

    def _unpack(self, values: tuple[Any, ...]) -> _Item:
        raise NotImplementedError

    def _pack(self, item: _Item) -> tuple[float, ...]:
        raise NotImplementedError


def _with_extension(path: _Path, extension: str) -> str:
    """Appends the extension, unless the name has it. A dot may be that of a number, as in `out/1.05`."""
    name = os.fspath(path)
    given = os.path.splitext(name)[1].lower()
    if given == extension:
        return name
    if given in _KNOWN_FORMATS:
        raise _native.InputError(
            f"{name}: roadtest cannot write a {given} file; end the name with {extension}"
        )
    return name + extension


@dataclass
class Image(_Array[Color]):
    """Rows of B, G, R, A bytes, from the top. `fov` is the horizontal angle, in degrees."""

    _layout = struct.Struct("4B")
    width: int
    height: int
    fov: float

    def convert(self, color_converter: ColorConverter) -> None:
        """Changes the pixels in place."""
        if ColorConverter(color_converter) is not ColorConverter.Raw:
            _native.convert_image(self._data, color_converter)

    def save_to_disk(self, path: _Path, color_converter: ColorConverter = ColorConverter.Raw) -> str:
        """Writes a PNG file, with any missing folders, and returns its name. The image stays as it is."""
        file = _with_extension(path, ".png")
        _native.save_image(file, self._data, self.width, ColorConverter(color_converter))
        return file

    def _summary(self) -> str:
        return f", size={self.width}x{self.height}"

    def _unpack(self, values: tuple[Any, ...]) -> Color:
        blue, green, red, alpha = values
        return Color(red, green, blue, alpha)

    def _pack(self, item: Color) -> tuple[float, ...]:
        return item.b, item.g, item.r, item.a


@dataclass
class _PointCloud(_Array[_Item]):
    """Points in the sensor's axes, by channel. `horizontal_angle` is where the sweep stands, in radians."""

    horizontal_angle: float
    _counts: list[int] = field(repr=False)

    @property
    def channels(self) -> int:
        return len(self._counts)

    def get_point_count(self, channel: int) -> int:
        return self._counts[channel]

    def save_to_disk(self, path: _Path) -> str:
        """Writes a PLY file, with any missing folders, and returns its name."""
        file = _with_extension(path, ".ply")
        self._save(file)
        return file

    def _summary(self) -> str:
        return f", number_of_points={len(self)}"

    def _save(self, file: str) -> None:
        raise NotImplementedError


class LidarMeasurement(_PointCloud[LidarDetection]):
    _layout = struct.Struct("<4f")

    def _unpack(self, values: tuple[Any, ...]) -> LidarDetection:
        return LidarDetection(Location(*values[:3]), values[3])

    def _pack(self, item: LidarDetection) -> tuple[float, ...]:
        return item.point.x, item.point.y, item.point.z, item.intensity

    def _save(self, file: str) -> None:
        _native.save_lidar(file, self._data)


class SemanticLidarMeasurement(_PointCloud[SemanticLidarDetection]):
    _layout = struct.Struct("<4f2I")

    def _unpack(self, values: tuple[Any, ...]) -> SemanticLidarDetection:
        return SemanticLidarDetection(Location(*values[:3]), *values[3:])

    def _pack(self, item: SemanticLidarDetection) -> tuple[float, ...]:
        return item.point.x, item.point.y, item.point.z, item.cos_inc_angle, item.object_idx, item.object_tag

    def _save(self, file: str) -> None:
        _native.save_semantic_lidar(file, self._data)


class RadarMeasurement(_Array[RadarDetection]):
    _layout = struct.Struct("<4f")

    def get_detection_count(self) -> int:
        return len(self)

    def _summary(self) -> str:
        return f", point_count={len(self)}"

    def _unpack(self, values: tuple[Any, ...]) -> RadarDetection:
        return RadarDetection(*values)

    def _pack(self, item: RadarDetection) -> tuple[float, ...]:
        return item.velocity, item.azimuth, item.altitude, item.depth
