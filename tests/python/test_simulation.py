"""Stepping and copying a run, and how its verdicts agree with those of `run` and of its stored trace."""

import json
import sys
from pathlib import Path

import pytest

import roadtest
from roadtest import carla
from support import CHECKOUT, attach, command, drive, run_for, spawn, write

SWERVE = "events: [{when: time > 1, action: {change_lane: {actor: ego, direction: right}}}]"


def finished(simulation: roadtest.Simulation) -> roadtest.Result:
    while not simulation.over:
        simulation.step()
    return simulation.finish()


def verdicts(result: roadtest.Result) -> tuple[object, ...]:
    return result.status, result.ticks, result.trace_hash, result.expectations


def assert_all_three_agree(path: Path) -> list[roadtest.Result]:
    """Compares running each case, stepping it, and judging its stored trace."""
    command("run", path, "--trace", "traces", "--allow-exec")
    traces = {roadtest.read_trace(file).title: file for file in Path("traces").iterdir()}
    results = []
    for case in roadtest.load(path, allow_exec=True):
        result = case.run()
        assert finished(case.start()) == result
        (stored,) = roadtest.check_trace(traces[case.name], case.file)
        assert verdicts(stored) == verdicts(result)
        results.append(result)
    return results


def test_running_stepping_and_the_stored_trace_agree_over_the_whole_suite() -> None:
    assert len(assert_all_three_agree(CHECKOUT / "scenarios")) > 200


def test_they_agree_on_a_failed_action() -> None:
    (result,) = assert_all_three_agree(drive("type: basic", more=SWERVE))
    assert [one.kind for one in result.expectations if one.status == "failed"] == ["event"]


def test_they_agree_on_a_process_agent_that_crashes() -> None:
    write("crash.py", "input()\nprint('{}', flush=True)\ninput()\nraise SystemExit(3)")
    (result,) = assert_all_three_agree(
        drive(f"type: process, command: {json.dumps([sys.executable, 'crash.py'])}")
    )
    assert [(one.kind, one.status) for one in result.expectations] == [("agent", "failed")]


def test_they_agree_on_a_python_agent_that_raises() -> None:
    write(
        "agent.py",
        """\
        class Agent:
            def __init__(self, vehicle): pass
            def set_destination(self, goal): pass
            def done(self): return False
            def run_step(self): raise SystemExit(3)
        """,
    )
    file = drive("type: python, entry: agent.py:Agent")
    (result,) = assert_all_three_agree(file)
    assert [(one.kind, one.status) for one in result.expectations] == [("agent", "failed")]

    simulation = roadtest.load(file, allow_exec=True)[0].start()
    simulation.step()
    assert simulation.over
    with pytest.raises(roadtest.AgentFailure, match="drives ego"):
        simulation.step()


def test_stepping_stops_where_the_expectations_end_the_run() -> None:
    file = write(
        "scored.yaml",
        """\
        map: {street: {}}
        duration: 10 min
        actors:
          ego: {at: {road: 1, lane: -1, s: 10}, agent: {type: basic, to: {road: 1, lane: -1, s: 90}}}
          wall: {at: {road: 1, lane: -1, s: 50}}
        expect: [scores: ego]
        """,
    )
    (result,) = assert_all_three_agree(file)
    assert result.time < 600


def test_a_copy_taken_midway_ends_as_its_original_does() -> None:
    (case,) = roadtest.load(CHECKOUT / "scenarios/walkers/busy_town.yaml")
    original = case.start()
    run_for(original.world, 30)
    copy = original.copy()
    assert copy.tick == original.tick
    assert finished(original) == case.run()
    assert copy.time == pytest.approx(30)
    del original
    assert finished(copy) == case.run()


def test_a_copy_has_its_own_actors_and_no_callbacks() -> None:
    original = roadtest.load(drive("type: basic"))[0].start()
    piloted = spawn(original.world, "vehicle.audi.tt", s=40, lane=1)
    piloted.set_autopilot()
    seen = []
    attach(piloted, "sensor.other.collision").listen(seen.append)
    original.world.on_tick(seen.append)
    run_for(original.world, 1)
    seen.clear()

    copy, stopped = original.copy(), original.copy()
    stopped.world.get_actor(piloted.id).set_autopilot(False)
    stopped.world.get_actor(piloted.id).apply_control(carla.VehicleControl(brake=1))
    for simulation in copy, stopped:
        run_for(simulation.world, 2)
    assert seen == []
    assert stopped.world.get_actor(piloted.id).get_velocity().length() == 0
    assert copy.world.get_actor(piloted.id).get_velocity().length() > 1
    assert finished(copy) == finished(original)
    assert spawn(copy.world, "vehicle.audi.tt", s=80).id == spawn(original.world, "vehicle.audi.tt", s=80).id


def test_a_run_with_an_outside_agent_or_a_lua_function_says_that_it_cannot_be_copied() -> None:
    file = drive(f"type: python, entry: '{CHECKOUT}/examples/carla_agent.py:LaneFollower'")
    with pytest.raises(roadtest.InputError, match="outside agent drives ego"):
        roadtest.load(file, allow_exec=True)[0].start().copy()
    with pytest.raises(roadtest.InputError, match="function"):
        roadtest.load(CHECKOUT / "scenarios/walkers/hook_times_the_crossing.lua")[0].start().copy()


@pytest.mark.parametrize(("budget", "arrives"), [("", True), ("budgets: {walk: {nodes: 1}}", False)])
def test_a_walker_that_carlas_api_sends_has_the_scenarios_budget(budget: str, arrives: bool) -> None:
    simulation = roadtest.load(drive("type: basic", more=budget))[0].start()
    walker = spawn(simulation.world, "walker.pedestrian.0020", s=10, lane=-2)
    goal = simulation.world.get_map().get_waypoint_xodr(1, -2, 50).transform.location
    attach(walker, "controller.ai.walker").go_to_location(goal)
    run_for(simulation.world, 40)
    assert (walker.get_location().distance_2d(goal) < 1) == arrives


def test_an_actor_that_carlas_api_destroys_is_gone_for_its_agent_and_for_actions() -> None:
    more = "events: [{when: time > 0.01, action: {set_speed: {actor: ego, speed: 1 m/s}}}]"
    simulation = roadtest.load(drive("type: autopilot", more=more))[0].start()
    simulation.step()
    simulation.actor("ego").destroy()
    simulation.step()
    assert "ego is not there" in simulation.finish().expectations[-1].message


def test_they_agree_when_conditions_keep_state_that_an_expectation_reads() -> None:
    file = write(
        "counts.lua",
        """\
        local asked = 0
        local function count() asked = asked + 1; return false end
        return {map = {street = {}}, duration = "1 s", actors = {ego = {at = {road = 1, lane = -1, s = 10}}},
          end_when = count,
          events = {{when = count, optional = true, action = {destroy = "ego"}}},
          expect = {{hook = {on_end = function() fail(asked .. " times") end}}}}
        """,
    )
    (result,) = assert_all_three_agree(file)
    assert (
        result.expectations[0].message == "41 times"
    )  # end_when on 21 frames, and the event before 20 steps.


def test_an_agents_failure_is_not_hidden_by_an_expression_on_the_next_frame() -> None:
    more = '  - always: {value: "math.sqrt(0.01 - time)", above: -1}'
    (result,) = assert_all_three_agree(drive("type: process, command: ['false']", more=more))
    assert [one.kind for one in result.expectations] == ["agent"]
    assert (
        "CSV holds no events" in command("trace", "convert", "traces/drive.trace", "-o", "drive.csv").stderr
    )


def test_a_run_whose_step_raised_an_error_has_no_verdict() -> None:
    (case,) = roadtest.load(drive("type: basic", more="  - always: time < 0.3 or time.x"))
    simulation = case.start()
    with pytest.raises(roadtest.InputError):
        finished(simulation)
    assert simulation.over
    assert simulation.finish() == case.run()
    assert case.run().status == "error"


def test_set_autopilot_tunes_and_releases_a_scenarios_autopilot_and_refuses_another_agents_vehicle() -> None:
    simulation = roadtest.load(drive("type: autopilot, speed: 10 km/h"))[0].start()
    ego = simulation.actor("ego")
    ego.set_autopilot(True)
    run_for(simulation.world, 5)
    assert ego.get_velocity().length() == pytest.approx(10 / 3.6, rel=0.01)

    simulation = roadtest.load(drive("type: autopilot"))[0].start()
    run_for(simulation.world, 2)
    simulation.actor("ego").set_autopilot(False)
    simulation.actor("ego").apply_control(carla.VehicleControl(brake=1))
    assert finished(simulation).time == 30
    assert simulation.actor("ego").get_velocity().length() == 0

    with pytest.raises(roadtest.InputError, match="ego already has an agent"):
        roadtest.load(drive("type: basic"))[0].start().actor("ego").set_autopilot(True)


def test_stopping_a_scenarios_walker_is_not_its_arrival() -> None:
    file = write(
        "walk.yaml",
        """\
        map: {street: {}}
        duration: 10 s
        actors:
          ann: {at: {road: 1, lane: -2, s: 10}, agent: {type: walker, to: {road: 1, lane: -2, s: 90}}}
        expect: [no_collision: ann]
        """,
    )
    simulation = roadtest.load(file)[0].start()
    controller = attach(simulation.actor("ann"), "controller.ai.walker")
    controller.start()
    controller.stop()
    assert finished(simulation).time == 10
