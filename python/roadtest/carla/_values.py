"""Controls, settings and other plain records."""

from dataclasses import dataclass, field

from ._enums import CityObjectLabel
from ._geometry import Location, Vector3D


@dataclass
class VehicleControl:
    """With `manual_gear_shift`, `gear` replaces `reverse`: -1 is reverse, and 0 is neutral."""

    throttle: float = 0.0
    steer: float = 0.0
    brake: float = 0.0
    hand_brake: bool = False
    reverse: bool = False
    manual_gear_shift: bool = False
    gear: int = 0

    __hash__ = object.__hash__

    def __str__(self) -> str:
        return (
            f"VehicleControl(throttle={self.throttle:f}, steer={self.steer:f}, brake={self.brake:f}, "
            f"hand_brake={bool(self.hand_brake)}, reverse={bool(self.reverse)}, "
            f"manual_gear_shift={bool(self.manual_gear_shift)}, gear={self.gear})"
        )


@dataclass
class WalkerControl:
    direction: Vector3D = field(default_factory=lambda: Vector3D(1))
    speed: float = 0.0
    jump: bool = False

    def __post_init__(self) -> None:
        self.direction = Vector3D(self.direction.x, self.direction.y, self.direction.z)

    __hash__ = object.__hash__

    def __str__(self) -> str:
        return f"WalkerControl(direction={self.direction}, speed={self.speed:f}, jump={bool(self.jump)})"


@dataclass(eq=False)
class LabelledPoint:
    """Where a ray met a surface."""

    location: Location
    label: CityObjectLabel


@dataclass
class WorldSettings:
    """Only `fixed_delta_seconds` changes anything, and `no_rendering_mode`, which stops the cameras."""

    synchronous_mode: bool = False
    no_rendering_mode: bool = False
    fixed_delta_seconds: float | None = None
    substepping: bool = True
    max_substep_delta_time: float = 0.01
    max_substeps: int = 10
    max_culling_distance: float = 0.0
    deterministic_ragdolls: bool = False
    tile_stream_distance: float = 3000.0
    actor_active_distance: float = 2000.0
    spectator_as_ego: bool = True

    def __post_init__(self) -> None:
        if self.fixed_delta_seconds is not None and self.fixed_delta_seconds <= 0:
            self.fixed_delta_seconds = None

    __hash__ = object.__hash__

    def __str__(self) -> str:
        return (
            f"WorldSettings(synchronous_mode={bool(self.synchronous_mode)},"
            f"no_rendering_mode={bool(self.no_rendering_mode)},"
            f"fixed_delta_seconds={self.fixed_delta_seconds or 0:g},substepping={bool(self.substepping)},"
            f"max_substep_delta_time={self.max_substep_delta_time:g},max_substeps={self.max_substeps},"
            f"max_culling_distance={self.max_culling_distance:g},"
            f"deterministic_ragdolls={bool(self.deterministic_ragdolls)})"
        )


@dataclass(eq=False)
class OpendriveGenerationParameters:
    """These parameters shape a server's meshes, so here they have no effect."""

    vertex_distance: float = 2.0
    max_road_length: float = 50.0
    wall_height: float = 1.0
    additional_width: float = 0.6
    smooth_junctions: bool = True
    enable_mesh_visibility: bool = True
    enable_pedestrian_navigation: bool = True


@dataclass
class Timestamp:
    """As in CARLA, two timestamps of one frame are equal."""

    frame: int = 0
    elapsed_seconds: float = field(default=0.0, compare=False)
    delta_seconds: float = field(default=0.0, compare=False)
    platform_timestamp: float = field(default=0.0, compare=False)

    @property
    def frame_count(self) -> int:
        return self.frame

    @frame_count.setter
    def frame_count(self, frame: int) -> None:
        self.frame = frame

    __hash__ = object.__hash__

    def __str__(self) -> str:
        return (
            f"Timestamp(frame={self.frame},elapsed_seconds={self.elapsed_seconds:f},"
            f"delta_seconds={self.delta_seconds:f},platform_timestamp={self.platform_timestamp:f})"
        )


@dataclass
class Color:
    """As in CARLA, alpha has no part in equality."""

    r: int = 0
    g: int = 0
    b: int = 0
    a: int = field(default=255, compare=False)

    __hash__ = object.__hash__

    def __setattr__(self, name: str, value: int) -> None:
        if name in ("r", "g", "b", "a") and not 0 <= value <= 255:
            raise OverflowError(f"a Color's {name} must be from 0 to 255, not {value}")
        super().__setattr__(name, value)

    def __str__(self) -> str:
        return f"Color({self.r},{self.g},{self.b},{self.a})"


@dataclass
class GeoLocation:
    """In degrees and metres."""

    latitude: float = 0.0
    longitude: float = 0.0
    altitude: float = 0.0

    __hash__ = object.__hash__

    def __str__(self) -> str:
        return (
            f"GeoLocation(latitude={self.latitude:f}, longitude={self.longitude:f}, "
            f"altitude={self.altitude:f})"
        )
