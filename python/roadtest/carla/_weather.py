"""The weather, and its presets."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import ClassVar

from .. import _native

_SHARES = "cloudiness precipitation precipitation_deposits wind_intensity fog_density wetness dust_storm"
_SCALES = "fog_distance fog_falloff scattering_intensity mie_scattering_scale rayleigh_scattering_scale"
_RANGES = {
    **dict.fromkeys(_SHARES.split(), (0, 100)),
    **dict.fromkeys(_SCALES.split(), (0, math.inf)),
    "sun_altitude_angle": (-90, 90),
}


@dataclass
class WeatherParameters:
    """Shares are from 0 to 100, and angles in degrees. As in CARLA, a preset is one object that all share."""

    cloudiness: float = 0.0
    precipitation: float = 0.0
    precipitation_deposits: float = 0.0
    wind_intensity: float = 0.0
    sun_azimuth_angle: float = 0.0
    sun_altitude_angle: float = 0.0
    fog_density: float = 0.0
    fog_distance: float = 0.0
    fog_falloff: float = 0.0
    wetness: float = 0.0
    scattering_intensity: float = 0.0
    mie_scattering_scale: float = 0.0
    rayleigh_scattering_scale: float = 0.0331
    dust_storm: float = 0.0

    Default: ClassVar[WeatherParameters]
    ClearNoon: ClassVar[WeatherParameters]
    CloudyNoon: ClassVar[WeatherParameters]
    WetNoon: ClassVar[WeatherParameters]
    WetCloudyNoon: ClassVar[WeatherParameters]
    MidRainyNoon: ClassVar[WeatherParameters]
    HardRainNoon: ClassVar[WeatherParameters]
    SoftRainNoon: ClassVar[WeatherParameters]
    ClearSunset: ClassVar[WeatherParameters]
    CloudySunset: ClassVar[WeatherParameters]
    WetSunset: ClassVar[WeatherParameters]
    WetCloudySunset: ClassVar[WeatherParameters]
    MidRainSunset: ClassVar[WeatherParameters]
    HardRainSunset: ClassVar[WeatherParameters]
    SoftRainSunset: ClassVar[WeatherParameters]
    ClearNight: ClassVar[WeatherParameters]
    CloudyNight: ClassVar[WeatherParameters]
    WetNight: ClassVar[WeatherParameters]
    WetCloudyNight: ClassVar[WeatherParameters]
    SoftRainNight: ClassVar[WeatherParameters]
    MidRainyNight: ClassVar[WeatherParameters]
    HardRainNight: ClassVar[WeatherParameters]
    DustStorm: ClassVar[WeatherParameters]

    def __str__(self) -> str:
        return f"WeatherParameters({', '.join(f'{name}={value:f}' for name, value in asdict(self).items())})"

    def _finite_values(self) -> list[float]:
        fields = asdict(self)
        for name, value in fields.items():
            if not math.isfinite(value):
                raise _native.InputError(f"the weather's {name} must be finite, not {value}")
        return [float(value) for value in fields.values()]

    def _out_of_range(self) -> Iterator[str]:
        """A message for each such field, without its value, since a script may change that on every tick."""
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            is_left_open = value == _PRESETS["Default"][name] == -1
            if not least <= value <= most and not is_left_open:
                side, limit = ("below", least) if value < least else ("above", most)
                yield f"the weather's {name} is {side} {limit}, and is drawn as {limit}"


_PRESETS = {name: asdict(WeatherParameters(*values)) for name, values in _native.weather_presets().items()}
for _name, _fields in _PRESETS.items():
    setattr(WeatherParameters, _name, WeatherParameters(**_fields))
