import json

import pytest
import yaml
from jsonschema.validators import validator_for

from support import CHECKOUT, command


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(command("schema").stdout)
    validator_for(schema).check_schema(schema)
    return validator_for(schema)(schema)


def test_the_schema_accepts_every_scenario_of_the_suite(validator):
    files = [*CHECKOUT.glob("scenarios/**/*.yaml"), CHECKOUT / "assets/starter/red_light.yaml"]
    assert len(files) > 30
    for file in files:
        # A base file is no scenario by itself: those that extend it give the expectations.
        rest = {"expect": [{"no_collision": "ego"}]} if file.name.startswith("_") else {}
        for scenario in yaml.safe_load_all(file.read_text()):
            assert [error.message for error in validator.iter_errors(rest | scenario)] == [], file


@pytest.mark.parametrize(
    ("right", "wrong"), [("actors:", "actor:"), ("lane:", "lame:"), ("obeys_lights", "obeys_light")]
)
def test_the_schema_rejects_a_misspelt_key(validator, right, wrong):
    text = (CHECKOUT / "assets/starter/red_light.yaml").read_text()
    assert right in text
    assert not validator.is_valid(yaml.safe_load(text.replace(right, wrong)))


@pytest.mark.parametrize(
    ("expectation", "is_valid"),
    [
        ("{name: a, no_collision: ego}", True),
        ("no_collision: {name: a, actor: ego}", True),
        ("name: a", False),
        ("{no_collision: ego, arrives: ego}", False),
    ],
)
def test_the_schema_takes_a_name_with_one_expectation(validator, expectation, is_valid):
    assert validator.is_valid(yaml.safe_load(f"map: town\nexpect: [{expectation}]")) == is_valid


@pytest.mark.parametrize(
    ("weather", "sensor", "is_valid"),
    [
        ("HardRainSunset", "{type: rgb, at: [2 m, 0, 1.4 m], pitch: -15, width: 800}", True),
        ("{preset: wetnoon, fog_density: $fog}", "gnss", True),
        ("$sky", "$camera", True),
        ("HardRain", "gnss", False),
        ("{fog: 40}", "gnss", False),
        ("WetNoon", "{type: rgb, channels: 64}", False),
    ],
)
def test_the_schema_knows_the_weather_and_each_sensors_keys(validator, weather, sensor, is_valid):
    ego = f"{{at: {{spawn_point: 0}}, colour: [1, 2, 3], sensors: {{front: {sensor}}}}}"
    text = f"map: town\nweather: {weather}\nactors: {{ego: {ego}}}\nexpect: [no_collision: ego]"
    assert validator.is_valid(yaml.safe_load(text)) == is_valid
