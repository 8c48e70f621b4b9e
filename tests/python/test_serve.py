"""`roadtest serve`: its verdicts, its command, and clients that are faulty, slow or gone."""

import json
import re
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import msgpack
import psutil
import pytest

import roadtest
from serving import RawClient, Server, is_closed_by_peer, request, running, serve
from support import CHECKOUT, command, wait_until, write

CAR = "vehicle.audi.tt"
FULL_THROTTLE = [1, 0, 0]


@pytest.fixture
def rules() -> Path:
    return write("rules.yaml", "expect: [no_collision: hero]")


@pytest.fixture
def server() -> Iterator[Server]:
    with running() as started:
        yield started


def drive(client: RawClient, obstacle_at: float | None = None) -> int:
    """One episode, in which the hero drives about 40 m from x = 20."""
    client.call("load_new_episode", "", True, 0)
    client.synchronise()
    hero = client.spawn(CAR, 20, role_name="hero")[0]
    if obstacle_at:
        client.spawn(CAR, obstacle_at)
    client.call("apply_control_to_vehicle", hero, FULL_THROTTLE)
    client.tick(100)
    return hero


def test_each_episode_gets_the_verdict_of_trace_check(rules: Path) -> None:
    reports = "--json", "out.json", "--junit", "out.xml", "--html", "out.html"
    with running("--expect", rules, "--trace", "traces", *reports) as server:
        client = RawClient(server)
        drive(client, obstacle_at=150)
        drive(client, obstacle_at=35)
        status, output = server.stop()
    assert status == 1, output
    cases = json.loads(Path("out.json").read_text())["cases"]
    assert [(case["name"], case["status"]) for case in cases] == [
        ("rules (episode 1)", "passed"),
        ("rules (episode 2)", "failed"),
    ]
    for number, case in enumerate(cases, 1):
        (checked,) = roadtest.check_trace(f"traces/episode-{number}.trace", rules)
        assert (checked.status, checked.trace_hash) == (case["status"], case["trace_hash"])
    assert len(ElementTree.parse("out.xml").findall(".//failure")) == 1
    assert "episode 2" in Path("out.html").read_text()


def test_a_hero_that_is_spawned_again_is_still_judged(rules: Path) -> None:
    with running("--expect", rules) as server:
        client = RawClient(server)
        client.call("destroy_actor", drive(client))
        client.spawn(CAR, 35)
        client.call("apply_control_to_vehicle", client.spawn(CAR, 20, role_name="hero")[0], FULL_THROTTLE)
        client.tick(100)
        assert server.stop()[0] == 1


def test_an_episode_with_no_hero_does_not_pass(rules: Path) -> None:
    with running("--expect", rules) as server:
        client = RawClient(server)
        client.synchronise()
        client.spawn(CAR, 20)
        client.tick(5)
        status, output = server.stop()
    assert status == 2
    assert "hero" in output


def test_an_episode_that_never_ticked_does_not_pass(rules: Path) -> None:
    with running("--expect", rules) as server:
        client = RawClient(server)
        drive(client)
        client.call("load_new_episode", "", False, 0)
        client.spawn(CAR, 20, role_name="hero")
        status, output = server.stop()
    assert status == 2
    assert "never ticked" in output


@pytest.mark.parametrize(("last_z", "status"), [(-3, 1), (0, 0)])
def test_a_hero_must_come_back_from_under_the_map(rules: Path, last_z: float, status: int) -> None:
    with running("--expect", rules) as server:
        client = RawClient(server)
        hero = drive(client)
        for z in -3, last_z:
            client.call("set_actor_location", hero, [60, 1.75, z])
            client.tick()
        assert server.stop()[0] == status


def test_a_client_that_is_cut_off_fails_its_episode(rules: Path) -> None:
    with running("--expect", rules) as server:
        client = RawClient(server)
        drive(client)
        client.socket.sendall(b"\xdd\xff\xff\xff\xff")
        assert is_closed_by_peer(client.socket)
        assert server.stop()[0] == 1


def test_no_episode_is_no_pass(rules: Path) -> None:
    ran = serve("--expect", rules, "--", "true")
    assert ran.returncode == 2
    assert "nothing was tested" in ran.stderr


@pytest.mark.parametrize(
    ("call", "argument"), [("open_vehicle_door", 0), ("apply_control_to_vehicle", [float("nan"), 0, 0])]
)
def test_a_refused_call_that_nobody_waits_for_fails_its_episode(
    rules: Path, call: str, argument: object
) -> None:
    with running("--expect", rules) as server:
        client = RawClient(server)
        with pytest.raises(RuntimeError, match=call):
            client.call(call, drive(client), argument, awaited=False)
        status, output = server.stop()
    assert status == 1
    assert f'"{call}" could not be carried out' in output


def test_what_carla_refuses_too_fails_nothing(rules: Path) -> None:
    with running("--expect", rules) as server:
        client = RawClient(server)
        hero = drive(client)
        client.spawn(CAR, 150)
        with pytest.raises(RuntimeError, match="no room"):
            client.call("spawn_actor", [0, CAR, []], [[150, 1.75, 0]], awaited=False)
        client.call("destroy_actor", hero)
        with pytest.raises(RuntimeError, match="destroyed"):
            client.call("apply_control_to_vehicle", hero, FULL_THROTTLE, awaited=False)
        assert client.call("get_actor_bounding_box", hero)[1][0] > 2
        assert server.stop()[0] == 0


def test_an_episode_on_a_clients_own_map_can_be_judged_later() -> None:
    on_road = write("on_road.yaml", "expect: [stays_on_road: hero]")
    with running("--trace", "traces") as server:
        client = RawClient(server)
        client.call("copy_opendrive_to_file", client.call("get_map_data"), [])
        client.call("load_new_episode", "OpenDriveMap", True, 0)
        drive(client)
        assert server.stop()[0] == 0
    assert command("trace", "check", "traces/episode-1.trace", "--expect", on_road).returncode == 0


def test_a_recording_gets_the_episodes_verdict(rules: Path) -> None:
    with running("--recorder-path", "recordings") as server:
        client = RawClient(server)
        client.synchronise()
        client.call("start_recorder", "crash.log", False)
        client.spawn(CAR, 35)
        client.call("apply_control_to_vehicle", client.spawn(CAR, 20, role_name="hero")[0], FULL_THROTTLE)
        client.tick(100)
        server.stop()
    assert roadtest.check_trace("recordings/crash.log", rules)[0].status == "failed"


def test_the_recorder_needs_a_folder(server: Server) -> None:
    with pytest.raises(RuntimeError, match="--recorder-path"):
        RawClient(server).call("start_recorder", "here.log", False)
    assert not Path("here.log").exists()


def test_the_command_sets_the_status_and_knows_the_port() -> None:
    ran = serve("--", "sh", "-c", 'echo "port $ROADTEST_SERVER_PORT" --json; exit 3')
    assert ran.returncode == 1
    assert re.fullmatch(r"Serving CARLA 0\.9\.16 on 127\.0\.0\.1:(\d+)\nport \1 --json\n", ran.stdout)
    assert "sh exited with status 3" in ran.stderr
    assert serve("--", "true").returncode == 0
    assert "cannot run no-such-program" in serve("--", "no-such-program").stderr


def test_a_command_that_breaks_off_fails_the_reports(rules: Path) -> None:
    script = """\
        import os, types
        from serving import RawClient
        from test_serve import drive
        drive(RawClient(types.SimpleNamespace(port=int(os.environ["ROADTEST_SERVER_PORT"]))))
        print("not JSON")
        raise SystemExit(1)
        """
    path = ":".join([str(CHECKOUT / "tests/python"), *sys.path])
    ran = serve(
        "--expect", rules, "--json", "-", "--", sys.executable, write("crash.py", script), PYTHONPATH=path
    )
    assert ran.returncode == 1
    assert [case["status"] for case in json.loads(ran.stdout)["cases"]] == ["passed", "failed"]


def test_an_interrupted_command_is_ended_and_is_no_pass() -> None:
    with running("--", "sleep", "1000") as server:
        status, output = server.stop()
    assert status == 1
    assert "sleep was ended by signal 15" in output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--carla-version", "0.10.0"], "0.9.15 or 0.9.16"),
        (["--host", "example"], "IPv4"),
        (["--map", "Atlantis"], "no map"),
        (["--expect", "missing.yaml"], "missing.yaml"),
        (["--junit", "out.xml"], "need --expect"),
        (["--trace", "."], "episode-1.trace"),
    ],
)
def test_bad_options_are_refused_before_the_command_runs(arguments: list[str], words: str) -> None:
    write("episode-1.trace", "mine")
    ran = serve(*arguments, "--", "touch", "ran")
    assert ran.returncode == 2
    assert words in ran.stderr
    assert not Path("ran").exists()
    assert Path("episode-1.trace").read_text() == "mine"


def test_it_listens_only_on_loopback_and_names_a_port_that_is_taken(server: Server) -> None:
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [one.laddr.ip for one in sockets] == ["127.0.0.1"] * 2
    ran = command("serve", "--port", str(server.port))
    assert ran.returncode == 2
    assert f"cannot listen on port {server.port}" in ran.stderr


@pytest.mark.parametrize(
    "message",
    [
        pytest.param(b"\xc1", id="not msgpack"),
        pytest.param(b"GET / HTTP/1.1\r\n\r\n", id="not a request"),
        pytest.param(msgpack.packb([0, 1, "version", []]), id="no metadata"),
        pytest.param(b"\xdd\xff\xff\xff\xff", id="a huge array"),
        pytest.param(b"\x91" * 1000, id="deep nesting"),
        pytest.param(b"\xdc\xff\xff" + (b"\xdc\xff\xff" + b"\xc0" * 0xFFFF) * 80, id="too many values"),
        pytest.param(None, id="too long a text"),
    ],
)
def test_a_bad_message_closes_that_connection_and_no_other(server: Server, message: bytes | None) -> None:
    good, bad = RawClient(server), RawClient(server)
    with suppress(ConnectionError):
        bad.socket.sendall(message or b"\xdb\xff\xff\xff\xff" + bytes(130 << 20))
    assert is_closed_by_peer(bad.socket)
    assert good.call("version") == "0.9.16"


def test_wrong_arguments_get_an_error_that_names_the_call(server: Server) -> None:
    client = RawClient(server)
    for arguments in [], ["one", 2], [-1, []], [1, 2]:
        with pytest.raises(RuntimeError, match="set_actor_location: these are not the call's arguments"):
            client.call("set_actor_location", *arguments)


def test_a_request_may_arrive_byte_by_byte_and_holds_nobody_up(server: Server) -> None:
    slow, other = RawClient(server), RawClient(server)
    for byte in request("version"):
        slow.socket.sendall(bytes([byte]))
        assert other.call("version") == "0.9.16"
    assert b"0.9.16" in slow.socket.recv(100)


def megabytes_of(server: Server) -> float:
    return psutil.Process(server.process.pid).memory_info().rss / 1e6


def test_a_client_that_reads_no_replies_holds_up_only_itself(server: Server) -> None:
    deaf, other = RawClient(server), RawClient(server)
    asked_for = 2000 * len(other.call("get_map_data")) / 1e6
    before = megabytes_of(server)
    deaf.socket.sendall(request("get_map_data") * 2000)
    other.synchronise()
    other.tick(2000)
    assert megabytes_of(server) - before < 20 < asked_for / 4


def test_a_subscriber_that_reads_nothing_is_cut_off(server: Server) -> None:
    deaf, ticker = RawClient(server), RawClient(server)
    ticker.synchronise()
    camera = deaf.spawn("sensor.camera.depth", 0, 5000, image_size_x=2048, image_size_y=1024)
    stream = deaf.subscribe(camera[-1])
    ticker.tick(80)
    assert megabytes_of(server) < 500 < 80 * 2048 * 1024 * 4 / 1e6
    assert is_closed_by_peer(stream)
    assert "stopped reading a stream" in server.stop()[1]


def test_the_backlogs_of_destroyed_sensors_are_bounded_too(server: Server) -> None:
    deaf, ticker = RawClient(server), RawClient(server)
    ticker.synchronise()
    streams = []
    for _ in range(8):
        camera = deaf.spawn("sensor.camera.depth", 0, 5000, image_size_x=4096, image_size_y=2048)
        streams.append(deaf.subscribe(camera[-1]))
        ticker.tick(6)
        deaf.call("destroy_actor", camera[0])
    assert "stopped reading a stream" in server.stop()[1]


def test_a_map_too_large_for_walkers_is_served_without_them() -> None:
    ran = serve("--map", "{street: {length: 60 km, lanes: 3}}", "--", "true")
    assert ran.returncode == 0
    assert "more than a square kilometre" in ran.stderr


def test_a_traffic_manager_is_forgotten_with_its_connection(server: Server) -> None:
    owner, other = RawClient(server), RawClient(server)
    assert not owner.call("is_traffic_manager_running", 8123)
    assert owner.call("add_traffic_manager_running", ["", 0])
    assert other.call("get_traffic_manager_running", 8123) == ["127.0.0.1", 8123]
    owner.socket.shutdown(socket.SHUT_RDWR)
    wait_until(lambda: not other.call("is_traffic_manager_running", 8123))


def test_the_manual_lists_the_calls_that_are_served() -> None:
    sources = "".join(file.read_text() for file in (CHECKOUT / "server/src").glob("*_calls.cpp"))
    served = set(re.findall(r'table\.add\(\s*"(\w+)"', sources)) | {"apply_batch"}
    served |= {
        name
        for names in re.findall(r"table\.accept\(([^)]*)\)", sources)
        for name in re.findall(r"\w+", names)
    }
    tables = (CHECKOUT / "docs/server.md").read_text().split("## The calls")[1].split("Any other call")[0]
    assert set(re.findall(r"`(\w+)`", tables)) == served
