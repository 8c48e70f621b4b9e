"""CARLA's enumerations, with its numbers."""

from enum import EnumMeta, IntEnum, IntFlag
from typing import Any


class _Listed(EnumMeta):
    """Gives an enumeration CARLA's dictionaries of its members."""

    @property
    def names(cls) -> dict[str, Any]:
        return dict(cls.__members__)

    @property
    def values(cls) -> dict[int, Any]:
        return {member.value: member for member in cls.names.values()}


class _Named(IntEnum, metaclass=_Listed):
    """As in CARLA, a member prints as its bare name, and `&` and `|` give plain integers."""

    def __str__(self) -> str:
        return self.name

    def __format__(self, spec: str) -> str:
        return format(int(self), spec) if spec.endswith("d") else format(self.name, spec)


class LaneType(_Named):
    NONE = 1
    Driving = 1 << 1
    Stop = 1 << 2
    Shoulder = 1 << 3
    Biking = 1 << 4
    Sidewalk = 1 << 5
    Border = 1 << 6
    Restricted = 1 << 7
    Parking = 1 << 8
    Bidirectional = 1 << 9
    Median = 1 << 10
    Special1 = 1 << 11
    Special2 = 1 << 12
    Special3 = 1 << 13
    RoadWorks = 1 << 14
    Tram = 1 << 15
    Rail = 1 << 16
    Entry = 1 << 17
    Exit = 1 << 18
    OffRamp = 1 << 19
    OnRamp = 1 << 20
    Any = -2


class LaneChange(_Named):
    NONE = 0
    Right = 1
    Left = 2
    Both = 3


class LaneMarkingType(_Named):
    Other = 0
    Broken = 1
    Solid = 2
    SolidSolid = 3
    SolidBroken = 4
    BrokenSolid = 5
    BrokenBroken = 6
    BottsDots = 7
    Grass = 8
    Curb = 9
    NONE = 10


class LaneMarkingColor(_Named):
    White = 0
    Standard = 0
    Blue = 1
    Green = 2
    Red = 3
    Yellow = 4
    Other = 5


class TrafficLightState(_Named):
    Red = 0
    Yellow = 1
    Green = 2
    Off = 3
    Unknown = 4


class VehicleLightState(IntFlag, metaclass=_Listed):
    """Flags for a vehicle's lamps, which can be combined."""

    NONE = 0
    Position = 1
    LowBeam = 1 << 1
    HighBeam = 1 << 2
    Brake = 1 << 3
    RightBlinker = 1 << 4
    LeftBlinker = 1 << 5
    Reverse = 1 << 6
    Fog = 1 << 7
    Interior = 1 << 8
    Special1 = 1 << 9
    Special2 = 1 << 10
    All = (1 << 32) - 1

    def __str__(self) -> str:
        return self.name or str(int(self))


class VehicleWheelLocation(_Named):
    """The last two are those of a two-wheeler."""

    FL_Wheel = 0
    FR_Wheel = 1
    BL_Wheel = 2
    BR_Wheel = 3
    Front_Wheel = 0
    Back_Wheel = 1


class LandmarkOrientation(_Named):
    Positive = 0
    Negative = 1
    Both = 2


class AttachmentType(_Named):
    Rigid = 0
    SpringArm = 1
    SpringArmGhost = 2


class ActorAttributeType(_Named):
    Bool = 1
    Int = 2
    Float = 3
    String = 4
    RGBColor = 5


class ColorConverter(_Named):
    Raw = 0
    Depth = 1
    LogarithmicDepth = 2
    CityScapesPalette = 3


class CityObjectLabel(_Named):
    """The tags of semantic images and of a semantic lidar's points."""

    NONE = 0
    Roads = 1
    Sidewalks = 2
    Buildings = 3
    Walls = 4
    Fences = 5
    Poles = 6
    TrafficLight = 7
    TrafficSigns = 8
    Vegetation = 9
    Terrain = 10
    Sky = 11
    Pedestrians = 12
    Rider = 13
    Car = 14
    Truck = 15
    Bus = 16
    Train = 17
    Motorcycle = 18
    Bicycle = 19
    Static = 20
    Dynamic = 21
    Other = 22
    Water = 23
    RoadLines = 24
    Ground = 25
    Bridge = 26
    RailTrack = 27
    GuardRail = 28
    Any = 255


class RoadOption(_Named):
    """Each option equals the one of the same name in CARLA's `agents.navigation.local_planner`."""

    LEFT = 1
    RIGHT = 2
    STRAIGHT = 3
    LANEFOLLOW = 4
    CHANGELANELEFT = 5
    CHANGELANERIGHT = 6


class LandmarkType:
    """OpenDRIVE signal types, which are the numbers of the German sign catalogue. The spelling is CARLA's."""

    Danger = "101"
    LanesMerging = "121"
    CautionPedestrian = "133"
    CautionBicycle = "138"
    LevelCrossing = "150"
    YieldSign = "205"
    StopSign = "206"
    MandatoryTurnDirection = "209"
    MandatoryLeftRightDirection = "211"
    TwoChoiceTurnDirection = "214"
    Roundabout = "215"
    PassRightLeft = "222"
    AccessForbidden = "250"
    AccessForbiddenMotorvehicles = "251"
    AccessForbiddenTrucks = "253"
    AccessForbiddenBicycle = "254"
    AccessForbiddenWeight = "263"
    AccessForbiddenWidth = "264"
    AccessForbiddenHeight = "265"
    AccessForbiddenWrongDirection = "267"
    ForbiddenUTurn = "272"
    MaximumSpeed = "274"
    ForbiddenOvertakingMotorvehicles = "276"
    ForbiddenOvertakingTrucks = "277"
    AbsoluteNoStop = "283"
    RestrictedStop = "286"
    HasWayNextIntersection = "301"
    PriorityWay = "306"
    PriorityWayEnd = "307"
    CityBegin = "310"
    CityEnd = "311"
    Highway = "330"
    DeadEnd = "357"
    RecomendedSpeed = "380"
    RecomendedSpeedEnd = "381"
