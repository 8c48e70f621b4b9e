from collections.abc import Callable
from pathlib import Path

import pytest

import roadtest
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
    write("editor/init.lua", "vim.opt.number = true")
    drive("type: basic", "scenarios/_base.yaml")
    write("scenarios/child.yaml", "extends: _base.yaml")
    write("scenarios/slip.yaml", "map: town\nexpcet: []")
    write("elsewhere/quiet.lua", 'return {map = "town", duration = 1, expect = {{always = "time < 2"}}}')
    ran = run_pytest()
    ran.assert_outcomes(passed=2, failed=1)
    ran.stdout.fnmatch_lines(["*slip.yaml:2:1:*expcet*"])
    run_pytest("compose.yaml").assert_outcomes(failed=1)


def collected(run_pytest: RunPytest, *arguments: str) -> list[str]:
    lines = run_pytest("--collect-only", "-q", *arguments).outlines
    return sorted(line.split("::", 1)[1] for line in lines if "::" in line)


def test_our_own_suite_is_collected_whole(run_pytest: RunPytest) -> None:
    Path("suite").symlink_to(CHECKOUT / "scenarios")
    expected = sorted(case.name for case in roadtest.load("suite"))
    assert collected(run_pytest, "suite") == collected(run_pytest) == expected


@pytest.mark.parametrize("folder", ["scenarios", "suite", "_private"])
def test_a_folder_gives_the_cases_that_run_finds(run_pytest: RunPytest, folder: str) -> None:
    write(f"{folder}/make.lua", 'return function() return {map = "town", expect = {{never = "false"}}} end')
    write(f"{folder}/made.lua", 'return require("make")()')
    write(f"{folder}/broken.lua", "return {")
    write(f"{folder}/base.yaml", "map: town\nactors: {}")
    write(f"{folder}/LOUD.YAML", '{"extends": base.yaml, "expect": [never: "false"]}')
    drive("type: basic", f"{folder}/build/built.yaml")
    drive("type: basic", f"{folder}/_drafts/draft.yaml")
    drive("type: basic", "outside/linked.yaml")
    for name, target in {"link": "../outside", "loop": ".", "again": ".", "alias": "build"}.items():
        Path(folder, name).symlink_to(target)
    expected = ["LOUD", "broken", "built", "linked", "made"]
    assert collected(run_pytest, folder) == sorted(case.name for case in roadtest.load(folder)) == expected
    assert collected(run_pytest, f"{folder}/made.lua::made") == ["made"]
    assert "built" not in collected(run_pytest, folder, f"--ignore={folder}/build")
    Path(folder, "gone.yaml").symlink_to("nowhere")
    run_pytest(folder).assert_outcomes(errors=1)


def test_scenarios_are_found_beside_python_tests(run_pytest: RunPytest) -> None:
    write("tests/test_other.py", "def test_other(): pass")
    write("tests/fixture.yaml", "note: we expect nothing")
    write("tests/base.yaml", "map: town\nactors: {}")
    write("tests/child.yaml", '{extends: base.yaml, expect: [never: "false"]}')
    write("tests/orphan.yaml", "extends: absent.yaml")
    assert collected(run_pytest, "tests") == ["child", "orphan", "test_other"]


def test_nothing_beside_python_tests_is_dropped_in_silence(run_pytest: RunPytest) -> None:
    write("tests/test_other.py", "def test_other(): pass")
    write("tests/build/test_stale.py", "def test_stale(): pass")
    drive("type: basic", "tests/build/built.yaml")
    write("tests/gen.lua", 'error("boom")')
    write("tests/slip.yaml", "map: town\nexpects: []")
    assert collected(run_pytest, "tests") == ["built", "test_other"]
    run_pytest("tests").stdout.fnmatch_lines(["*2 passed over*", "tests/gen.lua", "tests/slip.yaml"])
    assert collected(run_pytest) == ["test_other"]
    run_pytest().stdout.fnmatch_lines(["*3 passed over*", "tests/build"])


def test_a_suite_is_searched_inside_what_looks_like_an_environment(run_pytest: RunPytest) -> None:
    drive("type: basic", "scenarios/env/rain.yaml")
    write("scenarios/env/pyvenv.cfg", "")
    write("scenarios/env/test_package.py", "def test_package(): pass")
    assert collected(run_pytest, "scenarios") == collected(run_pytest) == ["rain"]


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
