"""What driving agents and synchronous scripts use of CARLA 0.9.16's Python API, over roadtest's world.

Write `from roadtest import carla`, or let `stand_in` answer an unmodified `import carla`.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from . import command
from ._actors import Actor, ActorList, Vehicle, Walker, WalkerAIController
from ._blueprints import ActorAttribute, ActorBlueprint, BlueprintLibrary
from ._client import Client
from ._enums import (
    ActorAttributeType,
    AttachmentType,
    CityObjectLabel,
    ColorConverter,
    LandmarkOrientation,
    LandmarkType,
    LaneChange,
    LaneMarkingColor,
    LaneMarkingType,
    LaneType,
    TrafficLightState,
    VehicleLightState,
    VehicleWheelLocation,
)
from ._geometry import BoundingBox, Location, Rotation, Transform, Vector2D, Vector3D
from ._landmarks import Landmark
from ._map import Junction, LaneMarking, Map, Waypoint
from ._measurements import (
    CollisionEvent,
    GnssMeasurement,
    Image,
    IMUMeasurement,
    LaneInvasionEvent,
    LidarDetection,
    LidarMeasurement,
    ObstacleDetectionEvent,
    RadarDetection,
    RadarMeasurement,
    SemanticLidarDetection,
    SemanticLidarMeasurement,
    SensorData,
)
from ._missing import missing
from ._physics import (
    AckermannControllerSettings,
    GearPhysicsControl,
    VehicleAckermannControl,
    VehiclePhysicsControl,
    WheelPhysicsControl,
)
from ._sensors import Sensor, ServerSideSensor
from ._signs import TrafficLight, TrafficSign
from ._snapshots import ActorSnapshot, WorldSnapshot
from ._traffic_manager import TrafficManager
from ._values import (
    Color,
    GeoLocation,
    LabelledPoint,
    OpendriveGenerationParameters,
    Timestamp,
    VehicleControl,
    WalkerControl,
    WorldSettings,
)
from ._weather import WeatherParameters
from ._world import DebugHelper, World

__all__ = [
    "AckermannControllerSettings",
    "Actor",
    "ActorAttribute",
    "ActorAttributeType",
    "ActorBlueprint",
    "ActorList",
    "ActorSnapshot",
    "AttachmentType",
    "BlueprintLibrary",
    "BoundingBox",
    "CityObjectLabel",
    "Client",
    "CollisionEvent",
    "Color",
    "ColorConverter",
    "DebugHelper",
    "GearPhysicsControl",
    "GeoLocation",
    "GnssMeasurement",
    "IMUMeasurement",
    "Image",
    "Junction",
    "LabelledPoint",
    "Landmark",
    "LandmarkOrientation",
    "LandmarkType",
    "LaneChange",
    "LaneInvasionEvent",
    "LaneMarking",
    "LaneMarkingColor",
    "LaneMarkingType",
    "LaneType",
    "LidarDetection",
    "LidarMeasurement",
    "Location",
    "Map",
    "ObstacleDetectionEvent",
    "OpendriveGenerationParameters",
    "RadarDetection",
    "RadarMeasurement",
    "Rotation",
    "SemanticLidarDetection",
    "SemanticLidarMeasurement",
    "Sensor",
    "SensorData",
    "ServerSideSensor",
    "Timestamp",
    "TrafficLight",
    "TrafficLightState",
    "TrafficManager",
    "TrafficSign",
    "Transform",
    "Vector2D",
    "Vector3D",
    "Vehicle",
    "VehicleAckermannControl",
    "VehicleControl",
    "VehicleLightState",
    "VehiclePhysicsControl",
    "VehicleWheelLocation",
    "Walker",
    "WalkerAIController",
    "WalkerControl",
    "Waypoint",
    "WeatherParameters",
    "WheelPhysicsControl",
    "World",
    "WorldSettings",
    "WorldSnapshot",
    "command",
    "stand_in",
]


@contextmanager
def stand_in() -> Iterator[None]:
    """A context in which `import carla` gives this module, even if the real package is installed."""
    ours = {"carla": sys.modules[__name__], "carla.libcarla": sys.modules[__name__], "carla.command": command}
    hidden = {name: sys.modules[name] for name in ours if name in sys.modules}
    sys.modules.update(ours)
    try:
        yield
    finally:
        for name in ours:
            del sys.modules[name]
        sys.modules.update(hidden)


libcarla = sys.modules[__name__]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise missing(f"carla.{name}")
