"""CARLA's sensors and weather in a script's own world. Expected values are closed forms."""

import itertools
import math
import re
import struct
import subprocess
import sys
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from roadtest import carla
from support import at, attach, blueprint_with, pixels_of, run_for, spawn

SMALL = {"image_size_x": 65, "image_size_y": 49}
CENTRE = 24, 32
LANE = 1.75
NO_LOSS = {"dropoff_general_rate": 0, "dropoff_zero_intensity": 0}
NAMES = {"role_name", "ros_name"}
CUBE_AHEAD = 9.5
"""From the car's origin to the near face of the cube."""


@pytest.fixture
def world() -> carla.World:
    return carla.Client().load_world("{street: {}}")


@pytest.fixture
def car(world: carla.World) -> Any:
    return spawn(world, "vehicle.audi.tt", s=10)


@pytest.fixture
def cube(world: carla.World) -> Any:
    return spawn(world, "static.prop.box", s=20)


def listened(sensor: Any) -> list[Any]:
    seen: list[Any] = []
    sensor.listen(seen.append)
    return seen


def one_from(sensor: Any) -> Any:
    seen = listened(sensor)
    sensor.get_world().tick()
    (measurement,) = seen
    return measurement


def metres(image: carla.Image) -> Any:
    return pixels_of(image)[..., :3] @ [65536, 256, 1] * 1000 / (2**24 - 1)


def points_of(cloud: Any) -> Any:
    return np.frombuffer(cloud.raw_data, "f4").reshape(len(cloud), -1)[:, :3]


# What they measure.


def test_a_depth_camera_measures_a_cube_and_the_road(world: carla.World, car: Any, cube: Any) -> None:
    image = one_from(attach(car, "sensor.camera.depth", at(x=2.5, z=0.5), fov=60, **SMALL))
    assert (image.frame, image.frame_number, image.timestamp) == (1, 1, 0.05)
    assert (image.width, image.height, image.fov, len(image)) == (65, 49, 60, 65 * 49)
    assert str(image) == "Image(frame=1, timestamp=0.050000, size=65x49)"
    focal = 65 / 2 / math.tan(math.radians(30))
    assert metres(image)[CENTRE] == pytest.approx(CUBE_AHEAD - 2.5, abs=1e-3)
    assert metres(image)[48, 32] == pytest.approx(0.5 * focal / 24, abs=1e-3)


def test_lidar_points_fall_on_the_cameras_pixels(world: carla.World, car: Any, cube: Any) -> None:
    """The calculation of CARLA's lidar_to_camera.py, with both sensors turned on all axes."""
    camera = attach(car, "sensor.camera.depth", at(3, 0.3, 1, pitch=-12, yaw=9, roll=20), **SMALL)
    lidar = attach(car, "sensor.lidar.ray_cast", at(3, 0.3, 1, pitch=5, yaw=70, roll=-8), range=9, **NO_LOSS)
    images, cloud = listened(camera), one_from(lidar)
    to_camera = np.array(camera.get_transform().get_inverse_matrix()) @ lidar.get_transform().get_matrix()
    x, y, z, _ = to_camera @ np.c_[points_of(cloud), np.ones(len(cloud))].T
    u, v = 32.5 + 32.5 * y / x, 24.5 - 32.5 * z / x
    shown = (x > 0) & (u > 1) & (u < 64) & (v > 1) & (v < 48)
    assert shown.sum() > 300
    for row, column, depth in zip(v[shown].astype(int), u[shown].astype(int), x[shown], strict=True):
        around = metres(images[0])[row - 1 : row + 2, column - 1 : column + 2]
        assert around.min() - 0.01 <= depth <= around.max() + 0.01
    for sensor, measurement in (camera, images[0]), (lidar, cloud):
        assert np.allclose(measurement.transform.get_matrix(), sensor.get_transform().get_matrix(), atol=1e-5)


def test_a_lidar_has_carlas_counts_and_items(world: carla.World, car: Any) -> None:
    down = {"channels": 2, "upper_fov": -30, "lower_fov": -45, "points_per_second": "400.0", **NO_LOSS}
    cloud = one_from(attach(car, "sensor.lidar.ray_cast", at(x=30, y=-LANE, z=1), **down))
    assert (cloud.channels, cloud.get_point_count(0), cloud.get_point_count(1), len(cloud)) == (2, 10, 10, 20)
    assert cloud.horizontal_angle == pytest.approx(math.pi)
    assert [one.point.length() for one in cloud] == pytest.approx([2] * 10 + [math.sqrt(2)] * 10, abs=1e-4)
    assert cloud[-1].intensity == pytest.approx(math.exp(-0.004 * math.sqrt(2)))
    with pytest.raises(IndexError):
        cloud[20]


def test_ids_are_those_of_the_actors(world: carla.World, car: Any) -> None:
    camera = attach(car, "sensor.camera.instance_segmentation", at(x=2.5, z=0.6), **SMALL)
    lidar = attach(car, "sensor.lidar.ray_cast_semantic", at(x=2.5, z=0.6), horizontal_fov=10)
    other = spawn(world, "vehicle.audi.a2", s=18)
    images, cloud = listened(camera), one_from(lidar)
    high, low, tag, _ = pixels_of(images[0])[CENTRE].tolist()
    assert (world.get_actor(high * 256 + low), tag) == (other, carla.CityObjectLabel.Car)
    found = {(point.object_idx, point.object_tag) for point in cloud}
    assert found == {(other.id, carla.CityObjectLabel.Car), (0, carla.CityObjectLabel.Roads)}


def test_radar_imu_gnss_and_obstacle_on_a_moving_car(world: carla.World, car: Any, cube: Any) -> None:
    car.enable_constant_velocity(carla.Vector3D(x=4))
    radar = attach(car, "sensor.other.radar", at(x=2.5, z=0.5), horizontal_fov=1, vertical_fov=1)
    imu, gnss = attach(car, "sensor.other.imu"), attach(car, "sensor.other.gnss", noise_alt_bias=7)
    obstacle = attach(car, "sensor.other.obstacle", at(z=0.6), distance=20, hit_radius=0.25)
    run_for(world, 0.5)
    gap = 10 + CUBE_AHEAD - car.get_location().x

    assert radar.read().get_detection_count() == 75
    for detection in radar.read():
        assert (detection.velocity, detection.depth) == pytest.approx((-4, gap - 2.5), abs=0.01)
    assert imu.read().accelerometer.distance(carla.Vector3D(z=9.81)) < 1e-3
    assert imu.read().compass == pytest.approx(math.pi / 2)
    place, fix = world.get_map().transform_to_geolocation(car.get_location()), gnss.read()
    assert (fix.latitude, fix.longitude, fix.altitude) == (place.latitude, place.longitude, 7)
    event = obstacle.read()
    assert (event.actor, event.other_actor, event.distance) == (obstacle, cube, pytest.approx(gap - 0.25))


def test_a_radar_that_is_moved_by_hand_has_that_speed(world: carla.World, car: Any, cube: Any) -> None:
    car.set_simulate_physics(False)
    narrow = blueprint_with(world, "sensor.other.radar", horizontal_fov=0, vertical_fov=0)
    carried, free = world.spawn_actor(narrow, at(x=2.5, z=0.5), car), world.spawn_actor(narrow, at())
    for tick in range(5):
        car.set_transform(at(10 + 0.5 * tick, LANE))
        free.set_transform(at(17 + 0.1 * tick, LANE, 0.5))
        world.tick()
    assert [radar.read()[0].velocity for radar in (carried, free)] == pytest.approx([-10, -2])


def test_an_obstacle_sensor_names_scenery_and_is_silent_with_no_hit(world: carla.World, car: Any) -> None:
    down = attach(car, "sensor.other.obstacle", at(z=3, pitch=-90))
    silent = listened(attach(car, "sensor.other.obstacle", at(z=3, pitch=-90), only_dynamics=True))
    event = one_from(down)
    assert (event.other_actor.type_id, event.distance, silent) == ("static.road", pytest.approx(2.5), [])


# Measurements.


def test_raw_data_outlives_later_ticks_and_its_image(world: carla.World, car: Any, cube: Any) -> None:
    camera = attach(car, "sensor.camera.depth", at(x=2.5, z=0.5), **SMALL)
    first = pixels_of(one_from(camera))
    kept = first.copy()
    cube.destroy()
    assert not np.array_equal(pixels_of(one_from(camera)), kept)
    camera.destroy()
    assert np.array_equal(first, kept)


def test_convert_changes_the_pixels_in_place(world: carla.World, car: Any) -> None:
    camera = attach(car, "sensor.camera.semantic_segmentation", at(x=5, z=1, pitch=-90), fov=20, **SMALL)
    image = one_from(camera)
    assert image[0] == carla.Color(carla.CityObjectLabel.Roads, 0, 0)
    view = pixels_of(image)
    image.convert(carla.ColorConverter.CityScapesPalette)
    image[1] = carla.Color(1, 2, 3)
    assert view[0, :2].tolist() == [[128, 64, 128, 255], [3, 2, 1, 255]]
    assert camera.read()[0].r == carla.CityObjectLabel.Roads
    with pytest.raises(TypeError, match="Image cannot be sliced"):
        image[0:2]
    with pytest.raises(OverflowError, match="g must be from 0 to 255, not 256"):
        carla.Color(g=256)


def test_semantic_tags_and_the_members_of_enumerations(world: carla.World, car: Any) -> None:
    labels, lamps = carla.CityObjectLabel, carla.VehicleLightState
    bicycle = spawn(world, "vehicle.gazelle.omafiets", s=30)
    assert (car.semantic_tags, bicycle.semantic_tags) == ([labels.Car], [labels.Rider, labels.Bicycle])
    assert (labels.values[14], labels.names["Sky"], lamps.values[8]) == (labels.Car, labels.Sky, lamps.Brake)
    assert carla.command.SetVehicleLightState(car, lamps.Fog).light_state == lamps.Fog


def first_pixel_of_png(file: str) -> tuple[int, ...]:
    """No PNG filter changes the first pixel."""
    data = Path(file).read_bytes()
    assert data.startswith(b"\x89PNG")
    assert struct.unpack_from(">II", data, 16) == (65, 49)
    return tuple(zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4 :], 4)[1:])


def test_save_to_disk(world: carla.World, car: Any) -> None:
    image = one_from(
        attach(car, "sensor.camera.semantic_segmentation", at(5, 0, 1, pitch=-90), fov=20, **SMALL)
    )
    assert image.save_to_disk("out/a/000001", carla.ColorConverter.CityScapesPalette) == "out/a/000001.png"
    assert first_pixel_of_png("out/a/000001.png") == (128, 64, 128)
    assert first_pixel_of_png(image.save_to_disk(Path("raw.PNG"))) == (1, 0, 0)
    assert image.save_to_disk("out/1.050000") == "out/1.050000.png"
    for kind in "ray_cast", "ray_cast_semantic":
        cloud = one_from(attach(car, f"sensor.lidar.{kind}", at(z=2)))
        header, body = Path(cloud.save_to_disk(f"out/b/{kind}")).read_text().split("end_header\n")
        assert f"element vertex {len(cloud)}\n" in header
        assert np.allclose(np.loadtxt(body.splitlines())[:, :3], points_of(cloud), atol=1e-4)

    for measurement, name in (image, "no/a.jpg"), (cloud, "no/a.pcd"), (image, "raw.PNG/a.png"):
        with pytest.raises(RuntimeError, match=name):
            measurement.save_to_disk(name)
    assert not Path("no").exists()


# Spawning, moving and listening.


def test_callbacks_run_in_the_order_of_spawning_and_only_while_listening(
    world: carla.World, car: Any
) -> None:
    log = []
    sensors = [attach(car, f"sensor.other.{kind}") for kind in ("imu", "gnss", "radar")]
    world.on_tick(lambda snapshot: log.append(("tick", snapshot.frame)))
    for number in 2, 0, 1:
        sensors[number].listen(lambda data, number=number: log.append((number, data.frame)))
    world.tick()
    sensors[0].stop()
    sensors[1].listen(lambda _: sensors[2].destroy())
    world.tick()
    assert log == [(0, 1), (1, 1), (2, 1), ("tick", 1), ("tick", 2)]
    assert [sensor.is_listening() for sensor in sensors] == [False, True, False]


def test_sensor_tick_gives_three_readings_in_two_and_a_half_seconds(world: carla.World, car: Any) -> None:
    sensor = attach(car, "sensor.other.gnss", sensor_tick=1)
    seen = listened(sensor)
    run_for(world, 2.5)
    assert ([fix.frame for fix in seen], sensor.read()) == ([1, 21, 41], None)


def test_a_sensor_outlives_its_parent_in_silence(world: carla.World, car: Any) -> None:
    sensor = attach(car, "sensor.other.imu")
    seen = listened(sensor)
    world.tick()
    car.destroy()
    world.tick()
    assert (len(seen), sensor.destroy(), sensor.destroy()) == (1, True, False)
    for use in sensor.read, lambda: attach(car, "sensor.other.imu"):
        with pytest.raises(RuntimeError, match="destroyed"):
            use()


def test_a_sensor_on_a_destroyed_sensor_is_silent(world: carla.World, car: Any) -> None:
    holders = [attach(car, f"sensor.other.{kind}") for kind in ("imu", "collision")]
    seen = [listened(attach(holder, "sensor.other.gnss")) for holder in holders]
    world.tick()
    assert all(holder.destroy() for holder in holders)
    world.tick()
    assert (list(map(len, seen)), car.sensors) == ([1, 1], {})


def test_a_sensor_may_take_the_name_of_one_that_was_just_destroyed(world: carla.World, car: Any) -> None:
    first = attach(car, "sensor.other.gnss", at(z=1))
    world.tick()
    first.destroy()
    attach(car, "sensor.other.gnss", at(z=2)).destroy()
    last = attach(car, "sensor.other.gnss", at(z=3))
    assert (last.read(), one_from(last).altitude, car.sensors) == (None, 3, {"gnss": last})


def test_loading_a_world_ends_the_old_one_and_its_actors(world: carla.World, car: Any) -> None:
    client, sensor = carla.Client(), attach(car, "sensor.other.imu")
    new = client.reload_world()
    twin = spawn(new, "vehicle.audi.tt")
    assert (twin.id, car.is_alive, sensor.is_alive, car.destroy()) == (car.id, False, False, False)
    (response,) = client.apply_batch_sync([carla.command.DestroyActor(car)])
    assert "another world" in response.error
    assert twin.is_alive
    for use in world.tick, world.get_actors, world.get_weather, lambda: car.set_transform(at()):
        with pytest.raises(RuntimeError, match="this world has ended"):
            use()


@pytest.mark.parametrize("ticks", [False, True])
def test_a_script_that_listens_but_never_ticks_is_told_so(ticks: bool) -> None:
    script = f"""
from roadtest import carla
world = carla.Client().load_world("{{street: {{}}}}")
world.tick()
world.spawn_actor(world.get_blueprint_library().find("sensor.other.gnss"), carla.Transform()).listen(id)
{"world.tick()" * ticks}
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ("time passes only in world.tick()" in ran.stderr) != ticks


def test_a_free_camera_and_one_on_the_spectator_can_be_moved(world: carla.World) -> None:
    free: Any = world.spawn_actor(
        blueprint_with(world, "sensor.camera.depth", **SMALL), at(50, LANE, 4, pitch=-90)
    )
    carried = attach(world.get_spectator(), "sensor.camera.depth", at(x=1), **SMALL)
    assert metres(one_from(free))[CENTRE] == pytest.approx(4, abs=1e-3)
    free.set_location(carla.Location(50, LANE, 6))
    world.get_spectator().set_transform(at(50, LANE, 6, pitch=-90))
    assert metres(free.read())[CENTRE] == pytest.approx(4, abs=1e-3)
    world.tick()
    assert [metres(one.read())[CENTRE] for one in (free, carried)] == pytest.approx([6, 5], abs=1e-3)
    with pytest.raises(RuntimeError, match="finite"):
        free.set_location(carla.Location(z=math.nan))
    assert free.get_location().z == 6


def test_a_mount_turns_with_a_parent_on_a_slope() -> None:
    car = spawn(carla.Client().load_world("{street: {grade: 0.1}}"), "vehicle.audi.tt")
    sensor = attach(car, "sensor.other.imu", at(z=2, yaw=90))
    slope = math.degrees(math.atan(0.1))
    for pose in sensor.get_transform(), one_from(sensor).transform:
        # It looks to the right, so its own right side points downhill.
        assert vars(pose.rotation) == pytest.approx({"pitch": 0, "yaw": 90, "roll": slope}, abs=1e-3)
        assert pose.location.x - car.get_location().x == pytest.approx(
            -2 * math.sin(math.atan(0.1)), abs=1e-3
        )


@pytest.mark.parametrize(("attachment", "height"), [("SpringArmGhost", 5), ("SpringArm", 5.3)])
def test_a_spring_arm_looks_at_its_parent(
    world: carla.World, car: Any, attachment: str, height: float
) -> None:
    blueprint = blueprint_with(world, "sensor.other.gnss")
    order = carla.command.SpawnActor(blueprint, at(x=-5, z=5, pitch=8), car, carla.AttachmentType[attachment])
    (response,) = carla.Client().apply_batch_sync([order])
    pose = one_from(world.get_actor(response.actor_id)).transform
    assert (pose.location.x, pose.location.z, pose.rotation.pitch) == pytest.approx((5, height, 8 - 45))


def test_sensors_on_one_parent_have_different_names_and_noise(world: carla.World, car: Any) -> None:
    roles = [{}, {}, {"role_name": "roof/left"}, {"role_name": "roof/left"}]
    sensors = [attach(car, "sensor.other.gnss", noise_alt_stddev=1, **role) for role in roles]
    assert car.sensors == dict(zip(["gnss", "gnss_2", "roof_left", "roof_left_2"], sensors, strict=True))
    world.tick()
    assert len({sensor.read().altitude for sensor in sensors}) == 4
    sensors[0].destroy()
    world.tick()
    assert len(world.get_actors().filter("sensor.*")) == len(car.sensors) == 3


def test_no_rendering_mode_stops_only_the_cameras(world: carla.World, car: Any) -> None:
    images = listened(attach(car, "sensor.camera.rgb", **SMALL))
    clouds = listened(attach(car, "sensor.lidar.ray_cast", at(z=2)))
    world.apply_settings(carla.WorldSettings(no_rendering_mode=True))
    with pytest.warns(UserWarning, match="no_rendering_mode") as caught:
        run_for(world, 0.1)
    world.apply_settings(carla.WorldSettings())
    world.tick()
    assert (len(caught), [image.frame for image in images], len(clouds)) == (1, [3], 3)


def test_threads_may_read_while_another_ticks(world: carla.World, car: Any, cube: Any) -> None:
    camera = attach(car, "sensor.camera.depth", at(x=2.5, z=0.5), **SMALL)
    world.tick()
    with ThreadPoolExecutor(2) as pool:
        depths = [pool.submit(lambda: metres(camera.read())[CENTRE]) for _ in range(100)]
        run_for(world, 10)
    assert [depth.result() for depth in depths] == pytest.approx([CUBE_AHEAD - 2.5] * 100, abs=1e-3)


# Attributes.


def test_the_blueprints_are_those_of_the_specification(world: carla.World, reference_data: Path) -> None:
    """In its table, a row that starts with "Those" adds to the row before."""
    section = (reference_data / "spec/sensors.md").read_text().split("## ")[1]
    expected: dict[str, str] = {}
    for ids, text in re.findall(r"^\| (`sensor.*) \| (.*) \|$", section, re.MULTILINE):
        expected = dict(expected) if text.startswith("Those") else {"sensor_tick": "0"}
        expected |= dict(re.findall(r"`(\w+)` ([-.\w]+)", text))
        if text.startswith("All 0"):
            for pattern in re.findall(r"`(.*?)`", text):
                parts = [part.split(",") for part in re.split("[{}]", pattern)]
                expected |= dict.fromkeys(map("".join, itertools.product(*parts)), "0")
        for id in re.findall(r"`(.*?)`", ids):
            blueprint = world.get_blueprint_library().find("sensor.camera" * id.startswith(".") + id)
            ours = {one.id: str(one).removesuffix(".0") for one in blueprint if one.id not in NAMES}
            assert ours == expected, id
    assert "hit_radius" in expected


def test_attributes_have_types(world: carla.World) -> None:
    camera, types = blueprint_with(world, "sensor.camera.rgb", image_size_x=640.0), carla.ActorAttributeType
    names = "image_size_x", "fov", "enable_postprocess_effects", "exposure_mode"
    width, fov, effects, mode = map(camera.get_attribute, names)
    assert [one.type for one in (width, fov, effects, mode)] == [
        types.Int,
        types.Float,
        types.Bool,
        types.String,
    ]
    assert (width.as_int(), fov, effects.as_bool()) == (640, 90, True)
    assert mode.recommended_values == ["histogram", "manual"]


def test_each_attribute_has_an_effect_or_warns_once(world: carla.World, car: Any, cube: Any) -> None:
    """Readings are compared for sensors of one name, which draw the same noise in each copy of the world."""
    base = {
        "sensor.camera": {"image_size_x": 16, "image_size_y": 12},
        "sensor.lidar.ray_cast": {"atmosphere_attenuation_rate": 0.3},
        "sensor.other.gnss": {"noise_lat_stddev": 1},
        "sensor.other.imu": {"noise_accel_stddev_x": 1},
    }

    def readings(id: str, attributes: dict[str, object]) -> list[object]:
        again = carla.Client().reload_world()
        sensor = attach(spawn(again, "vehicle.audi.tt"), id, at(x=3, z=0.75, pitch=-10), **attributes)
        seen = listened(sensor)
        run_for(again, 0.1)
        return [(str(one), getattr(one, "distance", 0), bytes(getattr(one, "raw_data", b""))) for one in seen]

    others = {"true": "false", "false": "true", "histogram": "manual", "0": 1, "0.0": 0.5, "5": 7, "5.0": 1}
    blueprints = [one for one in world.get_blueprint_library() if one.has_attribute("sensor_tick")]
    assert len(blueprints) == 10
    for blueprint in blueprints:
        given = base.get(blueprint.id) or base.get(blueprint.id.rpartition(".")[0], {})
        usual = readings(blueprint.id, given)
        for name in {one.id for one in blueprint} - NAMES:
            value = str(given.get(name, blueprint.get_attribute(name)))
            other = others.get(value) or float(value) / (100 if name == "range" else 2)
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                has_effect = readings(blueprint.id, given | {name: other}) != usual
            expected = [] if has_effect else [True]
            assert [f" {name} " in str(one.message) for one in caught] == expected, (blueprint.id, name)


def test_a_warning_comes_once_and_not_for_a_default(car: Any) -> None:
    with pytest.warns(UserWarning, match="lens_k of sensor.camera.rgb has no effect") as caught:
        [attach(car, "sensor.camera.rgb", lens_k=value, iso=100) for value in (1, 2)]
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("id", "name", "value"),
    [
        ("sensor.camera.rgb", "image_size_x", 100_000),
        ("sensor.camera.rgb", "image_size_y", 0),
        ("sensor.camera.rgb", "image_size_y", 1e30),
        ("sensor.camera.rgb", "image_size_x", 64.5),
        ("sensor.camera.rgb", "fov", 180),
        ("sensor.camera.rgb", "fov", "nan"),
        ("sensor.camera.rgb", "iso", "high"),
        ("sensor.camera.rgb", "exposure_mode", "auto"),
        ("sensor.lidar.ray_cast", "points_per_second", 2_000_000_000),
        ("sensor.lidar.ray_cast", "channels", -1),
        ("sensor.other.gnss", "noise_lat_stddev", -1),
        ("sensor.other.imu", "sensor_tick", -1),
        ("sensor.other.obstacle", "only_dynamics", "yes"),
        ("vehicle.audi.a2", "color", "red"),
        ("vehicle.audi.a2", "color", "1,2,256"),
    ],
)
def test_a_bad_value_is_refused_by_name(world: carla.World, id: str, name: str, value: object) -> None:
    with pytest.raises(RuntimeError, match=f"{name}.*{re.escape(str(value))}"):
        world.spawn_actor(blueprint_with(world, id, **{name: value}), at())
    assert len(world.get_actors().filter(id)) == 0


def test_try_spawn_says_why_it_gave_no_sensor(world: carla.World, car: Any) -> None:
    large = blueprint_with(world, "sensor.camera.depth", image_size_x=4096, image_size_y=4096)
    with pytest.warns(UserWarning, match="pixels in all the cameras"):
        spawned = [world.try_spawn_actor(large, at(), car) for _ in range(3)]
    assert [sensor is None for sensor in spawned] == [False, False, True]


@pytest.mark.parametrize("kind", ["dvs", "optical_flow", "normals"])
def test_an_unsupported_camera_can_be_configured_but_not_spawned(world: carla.World, kind: str) -> None:
    blueprint = blueprint_with(world, f"sensor.camera.{kind}", **SMALL)
    with pytest.raises(AttributeError, match=f"has no sensor.camera.{kind}$"):
        world.try_spawn_actor(blueprint, at())


# Weather, paint and lamps.


def test_the_weather_changes_only_rgb_images(world: carla.World, car: Any) -> None:
    rgb, depth = (attach(car, f"sensor.camera.{kind}", at(x=3, z=2), **SMALL) for kind in ("rgb", "depth"))
    assert world.get_weather() == carla.WeatherParameters.ClearNoon
    world.tick()
    day = pixels_of(rgb.read()), pixels_of(depth.read())

    weather = world.get_weather()
    weather.sun_altitude_angle = -90
    world.set_weather(weather)
    assert world.get_weather() == weather != carla.WeatherParameters.ClearNoon
    world.tick()
    sky = metres(depth.read()) == 1000
    assert pixels_of(rgb.read())[sky, :3].mean() < day[0][sky, :3].mean() / 2
    assert np.array_equal(pixels_of(depth.read()), day[1])

    with pytest.raises(RuntimeError, match="fog_density must be finite"):
        world.set_weather(carla.WeatherParameters(fog_density=math.inf))
    assert world.get_weather() == weather


def test_a_request_with_less_effect_than_it_says_warns_once(world: carla.World, car: Any) -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for weather in [*map(carla.WeatherParameters, (101, 500)), carla.WeatherParameters.Default]:
            world.set_weather(weather)
            carla.Client().get_trafficmanager().update_vehicle_lights(car, True)
    assert [str(one.message).split(":")[0] for one in caught] == [
        "the weather's cloudiness is above 100, and is drawn as 100",
        "update_vehicle_lights has no effect in roadtest",
    ]


def test_a_vehicle_with_no_color_set_tells_the_one_it_is_drawn_in() -> None:
    def color_and_picture(**attributes: str) -> tuple[str, bytes]:
        world = carla.Client().load_world("{street: {}}")
        car = world.spawn_actor(blueprint_with(world, "vehicle.audi.tt", **attributes), at(10, LANE))
        image = one_from(attach(car, "sensor.camera.rgb", at(z=4, pitch=-90), **SMALL))
        return car.attributes["color"], bytes(image.raw_data)

    color, picture = color_and_picture()
    assert color_and_picture(color=color)[1] == picture != color_and_picture(color="1,2,200")[1]


@pytest.mark.parametrize(("color", "channel"), [("255,0,0", 2), ("0, 0, 255", 0)])
def test_a_vehicle_has_its_blueprints_color(world: carla.World, color: str, channel: int) -> None:
    car = world.spawn_actor(blueprint_with(world, "vehicle.audi.tt", color=color), at(10, LANE))
    bonnet = pixels_of(one_from(attach(car, "sensor.camera.rgb", at(1.5, 0, 3, pitch=-90), **SMALL)))[CENTRE]
    assert bonnet[channel] > 1.5 * max(np.delete(bonnet[:3], channel))


def test_a_camera_sees_the_brake_lamps(world: carla.World, car: Any) -> None:
    camera = attach(car, "sensor.camera.rgb", at(x=-4, z=0.8), **SMALL)
    world.set_weather(carla.WeatherParameters(sun_altitude_angle=45))  # No cloud moves.

    def red_with(lamps: carla.VehicleLightState) -> int:
        car.set_light_state(lamps)
        return int(pixels_of(one_from(camera))[..., 2].sum())

    off = red_with(carla.VehicleLightState.NONE)
    assert red_with(carla.VehicleLightState.Brake) > off == red_with(carla.VehicleLightState.NONE)
