from collections.abc import Callable

import pytest

from support import CHECKOUT, drive, write

RunPytest = Callable[..., pytest.RunResult]


@pytest.fixture
def run_pytest(pytester: pytest.Pytester, monkeypatch: pytest.MonkeyPatch) -> RunPytest:
    pytester.chdir()
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda *arguments: pytester.runpytest("-p", "roadtest.pytest_plugin", *arguments)


def test_each_case_is_a_test_with_our_message(run_pytest: RunPytest) -> None:
    drive("type: basic, speed: $pace", more="params: {pace: [1 km/h, 20 km/h]}")
    ran = run_pytest("-v")
    ran.assert_outcomes(passed=1, failed=1)
    ran.stdout.fnmatch_lines(
        ["drive.yaml::drive (pace=1 km/h) FAILED*", "*drive.yaml:8:*ego*", "*- arrives: ego"]
    )
    assert "Traceback" not in ran.stdout.str()


def test_other_files_are_left_alone_but_a_broken_scenario_is_not(run_pytest: RunPytest) -> None:
    write("compose.yaml", "services: {}")
    write("scenarios/helpers.lua", "return {}")
    drive("type: basic", "scenarios/_base.yaml")
    write("scenarios/child.yaml", "extends: _base.yaml")
    write("scenarios/slip.yaml", "map: town\nexpcet: []")
    write("elsewhere/quiet.lua", 'return {map = "town", duration = 1, expect = {{always = "time < 2"}}}')
    ran = run_pytest()
    ran.assert_outcomes(passed=2, failed=1)
    ran.stdout.fnmatch_lines(["*slip.yaml:2:1:*expcet*"])
    run_pytest("compose.yaml").assert_outcomes(failed=1)


def test_a_scenario_in_utf16_is_collected(run_pytest: RunPytest) -> None:
    file = drive("type: basic")
    file.write_text(file.read_text(), encoding="utf-16")
    run_pytest().assert_outcomes(passed=1)


def test_tags_are_keywords(run_pytest: RunPytest) -> None:
    drive("type: basic", "one.yaml", "tags: [smoke]")
    drive("type: basic", "two.yaml")
    run_pytest("-k", "smoke").assert_outcomes(passed=1, deselected=1)


def test_programs_need_consent(run_pytest: RunPytest) -> None:
    drive(f"type: python, entry: '{CHECKOUT}/examples/carla_agent.py:LaneFollower'")
    ran = run_pytest()
    ran.assert_outcomes(failed=1)
    ran.stdout.fnmatch_lines(["*--roadtest-allow-exec*"])
    run_pytest("--roadtest-allow-exec").assert_outcomes(passed=1)
