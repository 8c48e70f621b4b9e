"""The `python` agent type, and how agents of both outside types fail."""

import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

import psutil
import pytest

import roadtest
from support import CHECKOUT, command, drive, has_ended, wait_until, write

EXAMPLE = CHECKOUT / "examples/carla_agent.py"


def agent_that(does: str, name: str = "agent", options: str = "") -> Path:
    """A scenario whose agent drives straight on, and does that on tick 3."""
    write(
        f"{name}.py",
        f"""
import ctypes, os, random, subprocess, sys, time
import carla

class Agent:
    def __init__(self, vehicle, **options):
        self.vehicle, self.world, self.options = vehicle, vehicle.get_world(), options
    def set_destination(self, goal):
        self.goal = goal
    def done(self):
        return self.vehicle.get_location().distance(self.goal) < 1
    def run_step(self):
        if self.world.get_snapshot().frame == 3:
{indent(dedent(does), " " * 12)}
        return carla.VehicleControl(throttle=0.7)
""",
    )
    return drive(f"type: python, entry: '{name}.py:Agent'{options}", f"{name}.yaml")


def run(*files: Path, jobs: int = 1) -> list[roadtest.Result]:
    return roadtest.run(roadtest.load(files, allow_exec=True), jobs=jobs)


def test_the_example_turns_at_a_junction_and_waits_for_green() -> None:
    write(
        "turn.yaml",
        """\
        map: town
        duration: 90 s
        actors:
          ego:
            at: {road: 1, lane: -2, s: 60}
            agent: {type: basic, speed: 25 km/h, to: {road: 4, lane: -1, s: 40}}
        expect:
          - arrives: ego
          - obeys_lights: ego
          - stops: {actor: ego, before: red_light}
          - eventually: ego.speed > kmh(24)
        """,
    )
    ran = command("run", "turn.yaml", "--agent", f"ego={{type: python, entry: '{EXAMPLE}:LaneFollower'}}")
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_an_entry_may_be_a_module_or_a_file_in_the_present_folder() -> None:
    write("suite/drivers/__init__.py", "")
    write("suite/drivers/lanes.py", EXAMPLE.read_text())
    write("mine.py", EXAMPLE.read_text())
    file = drive("type: python, entry: 'drivers.lanes:LaneFollower'", "suite/drive.yaml")
    (module,) = run(file)
    (local,) = roadtest.run(
        roadtest.load(file, agents={"ego": {"type": "python", "entry": "mine.py:LaneFollower"}})
    )
    assert module.passed
    assert local.trace_hash == module.trace_hash


def test_it_gets_its_options_its_folder_and_the_scenarios_world(capsys: pytest.CaptureFixture[str]) -> None:
    file = agent_that(
        """
        assert carla.Client("localhost", 2000).get_world() is self.world
        print(self.options, os.path.basename(os.getcwd()), self.vehicle.attributes["role_name"])
        """,
        "suite/agent",
        ", options: {gain: 2, mode: calm}",
    )
    file.write_text(file.read_text().replace("suite/", ""))
    assert run(file)[0].passed
    assert capsys.readouterr().err == "{'gain': 2, 'mode': 'calm'} suite ego\n"


def test_what_it_prints_is_no_workflow_command(capsys: pytest.CaptureFixture[str]) -> None:
    run(agent_that("print(' ::error::a'); print('b ##[error]c'); print('std::vector')"))
    assert capsys.readouterr().err == "|  ::error::a\nb ## [error]c\nstd::vector\n"


def test_what_it_prints_stays_out_of_the_json() -> None:
    ran = command("run", agent_that("print('hello'); os.write(1, b'there')"), "--allow-exec", "--json", "-")
    assert json.loads(ran.stdout)["summary"]["passed"] == 1
    assert "hello\nthere" in ran.stderr


def test_runs_repeat_at_any_job_count_and_differ_by_seed() -> None:
    file = agent_that(
        """
        import numpy
        Agent.cases = getattr(Agent, "cases", 0) + 1
        draws = random.random() + numpy.random.random() + hash("text") % 100 / 100
        return carla.VehicleControl(throttle=0.7, steer=draws * Agent.cases / 1000)
        """
    )
    file.write_text(file.read_text() + "params: {draw: [1, 2, 3], twice: [1, 2]}\nseed: $draw\n")
    results = run(file)
    assert [result.explanation for result in results if result.status == "error"] == []
    hashes = [result.trace_hash for result in results]
    assert hashes == [result.trace_hash for result in run(file, jobs=3)]
    assert hashes[0::2] == hashes[1::2]
    assert len(set(hashes)) == 3


def test_without_physics_its_vehicle_stays() -> None:
    (result,) = run(agent_that("self.vehicle.set_simulate_physics(False)"))
    assert "arrives" in result.explanation


def test_it_may_hand_its_vehicle_to_the_autopilot() -> None:
    file = agent_that("self.vehicle.set_autopilot(True)")
    write("agent.py", Path("agent.py").read_text().replace("throttle=0.7", "brake=1"))
    assert run(file)[0].passed


def test_its_sensor_hears_a_collision(capsys: pytest.CaptureFixture[str]) -> None:
    file = agent_that(
        """
        library, here = self.world.get_blueprint_library(), self.vehicle.get_transform()
        here.location.x += 20
        self.world.spawn_actor(library.find("vehicle.audi.tt"), here)
        blueprint = library.find("sensor.other.collision")
        sensor = self.world.spawn_actor(blueprint, carla.Transform(), self.vehicle)
        sensor.listen(lambda event: (print(event.other_actor.type_id), sensor.stop()))
        """
    )
    run(file)
    assert capsys.readouterr().err == "vehicle.audi.tt\n"


FAULTS = {
    "raise ValueError('lost')": [
        "raised an exception",
        'fault.py", line 14, in run_step',
        "ValueError: lost",
    ],
    "sys.exit(0)": ["SystemExit"],
    "print('last words'); os._exit(3)": ["ended with status 3", "last words"],
    "ctypes.string_at(0)": ["was killed by signal 11", "line 14 in run_step"],
    "return None": ["returned None from run_step"],
    "return {'throttle': 1}": ["returned {'throttle': 1} from run_step"],
    "return carla.VehicleControl(steer=float('nan'))": ["steer is nan"],
    "return carla.VehicleControl(throttle='full')": ["throttle is 'full'"],
    "self.world.get_level_bbs()": ["has no World.get_level_bbs"],
    "self.world.tick()": ["cannot tick the world"],
    "self.vehicle.apply_control(carla.VehicleControl(brake=float('inf')))": ["RuntimeError", "not finite"],
}


def test_each_fault_fails_its_own_case_and_the_suite_goes_on() -> None:
    files = [agent_that(does, f"case{i}_fault") for i, does in enumerate(FAULTS)]
    *failed, last = run(*files, agent_that("pass"), jobs=2)
    for result, words in zip(failed, FAULTS.values(), strict=True):
        (outcome,) = result.expectations
        assert (result.status, outcome.kind, outcome.tick) == ("failed", "agent", 3)
        assert outcome.message.startswith("at tick 3 (0.15 s), the Python agent that drives ego ")
        assert "_driver.py" not in outcome.message
        for word in words:
            assert word in outcome.message
    assert last.passed


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def broken(:", "SyntaxError"),
        ("import no_such_module", "No module named 'no_such_module'"),
        ("class Other: pass", "has no attribute 'Agent'"),
        ("class Agent:\n  def __init__(self, vehicle): pass", "has no attribute 'set_destination'"),
    ],
)
def test_an_agent_that_cannot_start_fails_on_tick_0(source: str, words: str) -> None:
    write("agent.py", source)
    (result,) = run(drive("type: python, entry: 'agent.py:Agent'"))
    assert result.status == "failed"
    assert "at tick 0" in result.explanation
    assert words in result.explanation


HANG = """
helper = subprocess.Popen(["sleep", "600"])
with open("pids.draft", "w") as file: print(os.getpid(), os.getppid(), helper.pid, file=file)
os.rename("pids.draft", "pids")
time.sleep(600)
"""


def assert_that_no_process_is_left() -> None:
    pids = [int(pid) for pid in Path("pids").read_text().split()]
    wait_until(lambda: all(map(has_ended, pids)))


def test_a_hang_fails_with_its_place_and_leaves_no_process() -> None:
    before = psutil.Process().children()
    hung, after = run(agent_that(HANG, "hangs", ", timeout: 3 s"), agent_that("pass"))
    assert (
        "at tick 3 (0.15 s), the Python agent that drives ego did not answer within 3 s" in hung.explanation
    )
    assert 'hangs.py", line 18 in run_step' in hung.explanation
    assert after.passed
    assert_that_no_process_is_left()
    assert set(psutil.Process().children()) <= set(before)


def test_a_child_in_another_session_ends_with_its_case() -> None:
    starts = """
    helper = subprocess.Popen(["sleep", "600"], start_new_session=True)
    with open("pids", "w") as file: print(helper.pid, file=file)
    """
    (result,) = run(agent_that(starts))
    assert result.passed
    assert_that_no_process_is_left()


def test_no_process_outlives_a_runner_that_is_killed() -> None:
    file = agent_that(HANG, options=", timeout: 10 min")
    with subprocess.Popen([sys.executable, "-m", "roadtest", "run", file, "--allow-exec"]) as runner:
        try:
            wait_until(Path("pids").exists)
        finally:
            runner.kill()
    assert_that_no_process_is_left()


def test_a_program_that_fails_does_not_stop_the_suite() -> None:
    write("crash.py", "input(); raise ValueError('lost')")
    write("nan.py", """input(); print('{"throttle": NaN, "brake": 0, "steer": 0}', flush=True); input()""")
    for number, program in enumerate(["crash.py", "nan.py", CHECKOUT / "examples/pure_pursuit.py"]):
        drive(f"type: process, command: ['{sys.executable}', '{program}']", f"{number}.yaml")
    ran = command("run", ".", "--allow-exec", "--json", "-")
    crash, nan, sound = json.loads(ran.stdout)["cases"]
    assert (ran.returncode, sound["status"]) == (1, "passed")
    assert "ValueError: lost" in crash["expectations"][0]["message"]
    assert "at tick 0" in nan["expectations"][0]["message"]


@pytest.mark.parametrize(
    "agent", ["type: python, entry: 'mark.py:Agent'", "type: process, command: [python3, mark.py]"]
)
def test_a_scenario_runs_no_code_without_consent(agent: str) -> None:
    write("mark.py", "open('mark', 'w')")
    ran = command("run", drive(agent))
    assert ran.returncode == 2
    assert "--allow-exec" in ran.stderr
    assert command("check", "drive.yaml").returncode == 0
    assert not Path("mark").exists()
    assert command("run", "drive.yaml", "--allow-exec").returncode == 1
    assert Path("mark").exists()


@pytest.mark.parametrize(
    ("entry", "words"), [("absent.py:Agent", "there is no file absent.py"), ("agent.py", "file.py:Class")]
)
def test_a_bad_entry_is_bad_input(entry: str, words: str) -> None:
    (result,) = run(drive(f"type: python, entry: '{entry}'"))
    assert result.status == "error"
    assert result.explanation.startswith("drive.yaml:6:")
    assert words in result.explanation


def test_a_class_with_no_global_plan_is_led_past_its_via_points() -> None:
    file = write(
        "via.yaml",
        f"""\
        map: town
        lights: green
        duration: 200 s
        actors:
          ego:
            at: {{road: 1, lane: -2, s: 130}}
            agent:
              type: python
              entry: "{EXAMPLE}:LaneFollower"
              via: [{{road: 4, lane: -1, s: 40}}]
              to: {{road: 8, lane: -1, s: 30}}
        expect: [arrives: ego, eventually: "on_road(ego, 4)"]
        """,
    )
    assert run(file)[0].explanation == ""


def test_one_that_destroys_its_vehicle_fails_its_case() -> None:
    (result,) = run(agent_that("self.vehicle.destroy()"))
    assert result.status == "failed"
    assert "destroyed its own vehicle" in result.explanation


def test_a_programs_standard_error_is_passed_on() -> None:
    write(
        "talks.py",
        "import sys; print('my debugging', file=sys.stderr)\n"
        + (CHECKOUT / "examples/pure_pursuit.py").read_text(),
    )
    ran = command("run", drive("type: process, command: [python3, talks.py]"), "--allow-exec")
    assert (ran.returncode, ran.stderr) == (0, "my debugging\n")
