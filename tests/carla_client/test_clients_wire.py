"""What only a server does: its own clock, several clients, and the errors of the protocol."""

import time
from pathlib import Path

import carla
import pytest

from driving import PATIENCE, STEP, at, blueprint, connect, load, run_for, spawn


def test_the_versions_agree(client):
    assert client.get_server_version() == client.get_client_version()


def test_an_asynchronous_world_ticks_by_itself(client):
    world = client.load_world("street")
    car = spawn(world)
    car.apply_control(carla.VehicleControl(throttle=1))
    first = world.wait_for_tick(PATIENCE)
    while car.get_velocity().x < 1:
        last = world.wait_for_tick(PATIENCE)
    assert last.elapsed_seconds - first.elapsed_seconds == pytest.approx(STEP * (last.frame - first.frame))


def test_an_untouched_world_starts_at_time_0_when_it_becomes_synchronous(client):
    world = client.load_world("street")
    world.set_weather(carla.WeatherParameters.HardRainSunset)
    while world.wait_for_tick(PATIENCE).elapsed_seconds < 0.3:
        pass
    frame = world.apply_settings(carla.WorldSettings(synchronous_mode=True))
    assert world.tick() == frame + 1
    assert world.get_snapshot().elapsed_seconds == pytest.approx(STEP)
    assert world.get_weather().precipitation > 0


def test_a_second_client_sees_the_actors_and_the_next_map(client, world):
    car = spawn(world)
    world.tick()
    other = connect()
    other.get_world().tick()
    assert other.get_world().get_actor(car.id).get_location().x == pytest.approx(10)
    assert other.get_world().get_map().name == "Carla/Maps/street"
    load(client, "grid")
    other.get_world().tick()
    assert other.get_world().get_map().name == "Carla/Maps/grid"


def test_an_id_of_the_last_episode_reaches_no_new_actor(client, world):
    old = spawn(world).id
    new = spawn(load(client, "street")).id
    (response,) = client.apply_batch_sync([carla.command.DestroyActor(old)])
    assert response.error
    assert new != old


def test_a_sign_does_not_take_the_id_of_the_last_episodes_light(client, world):
    old = {one.id for one in world.get_actors()}
    assert not old & {one.id for one in load(client, "town").get_actors()}


def test_opendrive_text_becomes_the_map(client, world):
    text = world.get_map().to_opendrive()
    generated = client.generate_opendrive_world(text)
    assert generated.get_map().name == "Carla/Maps/OpenDriveMap"
    assert generated.get_map().to_opendrive() == text
    with pytest.raises(RuntimeError, match="copy_opendrive_to_file"):
        client.generate_opendrive_world("<OpenDRIVE><road")


def test_a_slow_callback_loses_no_image(world):
    frames = []

    def keep(image):
        time.sleep(0.03)
        frames.append(image.frame)

    camera = blueprint(world, "sensor.camera.depth", image_size_x=2000, image_size_y=1000)
    sensor = world.spawn_actor(camera, at(z=100, pitch=90))
    sensor.listen(keep)
    ticks = [world.tick() for _ in range(60)]
    behind = len(ticks) - len(frames)
    deadline = time.monotonic() + PATIENCE
    while len(frames) < len(ticks) and time.monotonic() < deadline:
        time.sleep(0.01)
    sensor.stop()
    assert frames == ticks
    assert behind < 10


def test_a_call_that_is_not_served_is_named(client, world):
    walker = spawn(world, "walker.pedestrian.0001")
    with pytest.raises(RuntimeError, match="get_bones_transform: roadtest does not serve"):
        walker.get_bones()
    with pytest.raises(RuntimeError, match="replay_file"):
        client.replay_file("any.log", 0, 0, 0)
    with pytest.raises(RuntimeError, match="at most 1 s"):
        world.apply_settings(carla.WorldSettings(synchronous_mode=True, fixed_delta_seconds=3))
    world.debug.draw_point(carla.Location())
    world.unload_map_layer(carla.MapLayer.Buildings)
    assert world.get_settings().fixed_delta_seconds == STEP


@pytest.mark.parametrize("name", ["maps/street.xodr", "../maps/street", "/etc/passwd", "{street: {}}"])
def test_a_client_cannot_name_a_file_as_a_map(client, name):
    with pytest.raises(RuntimeError, match="there is no map"):
        client.load_world(name)


def test_the_recorder_writes_only_new_files_and_recordings_in_its_folder(client, world):
    Path("recordings/notes.txt").write_text("mine")
    Path("recordings/out").symlink_to(Path.cwd())
    Path("recordings/dangling").symlink_to(Path.cwd() / "outside.log")
    for name in "../outside.log", str(Path.cwd() / "outside.log"), "out/outside.log", "dangling", "notes.txt":
        with pytest.raises(RuntimeError, match="start_recorder"):
            client.start_recorder(name)
    assert not Path("outside.log").exists()
    assert Path("recordings/notes.txt").read_text() == "mine"

    for _ in range(2):
        client.start_recorder("drive.log", True)
        run_for(world, 1)
        client.stop_recorder()
    world.tick()
    assert b"CARLA_RECORDER" in Path("recordings/drive.log").read_bytes()[:20]
