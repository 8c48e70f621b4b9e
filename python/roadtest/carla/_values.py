"""Controls, settings and other plain records."""

from dataclasses import dataclass, field

from ._geometry import Vector3D
from ._missing import Partial


@dataclass
class VehicleControl:
    """The gearbox is automatic: `manual_gear_shift` and `gear` change nothing."""

    throttle: float = 0.0
    steer: float = 0.0
    brake: float = 0.0
    hand_brake: bool = False
    reverse: bool = False
    manual_gear_shift: bool = False
    gear: int = 0


@dataclass
class WalkerControl:
    direction: Vector3D = field(default_factory=lambda: Vector3D(1))
    speed: float = 0.0
    jump: bool = False


@dataclass
class WheelPhysicsControl(Partial):
    """In CARLA's units: `radius` and `position` are in centimetres, and `position` is in the world."""

    max_steer_angle: float
    radius: float
    max_brake_torque: float
    max_handbrake_torque: float
    position: Vector3D


@dataclass
class VehiclePhysicsControl(Partial):
    """The wheels are front left, front right, rear left and rear right."""

    mass: float
    drag_coefficient: float
    max_rpm: float
    wheels: list[WheelPhysicsControl]


@dataclass
class WorldSettings:
    """Only `fixed_delta_seconds` changes anything, and `no_rendering_mode`, which stops the cameras."""

    synchronous_mode: bool = False
    no_rendering_mode: bool = False
    fixed_delta_seconds: float | None = None
    substepping: bool = True
    max_substep_delta_time: float = 0.01
    max_substeps: int = 10


@dataclass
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
    frame: int
    elapsed_seconds: float
    delta_seconds: float
    platform_timestamp: float

    @property
    def frame_count(self) -> int:
        return self.frame


@dataclass
class Color:
    r: int = 0
    g: int = 0
    b: int = 0
    a: int = 255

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

    def __str__(self) -> str:
        return (
            f"GeoLocation(latitude={self.latitude:f}, longitude={self.longitude:f}, "
            f"altitude={self.altitude:f})"
        )
