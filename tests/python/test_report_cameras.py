"""The cameras' pictures on the report's page, and `roadtest render`'s animation, as Chromium decodes them."""

import base64
from pathlib import Path

from playwright.sync_api import expect

from report_scenarios import CRUISE
from support import command, drive, write

NAME = "<b>front</b>"
CAMERAS = f"""\
    sensors:
      "{NAME}": {{type: rgb, width: 96, height: 64}}
      labels: {{type: semantic, at: [3, 0, 1], pitch: -45, width: 32, height: 24, sensor_tick: 2 s}}
expect:"""
# It fails at 5.05 s.
SEEING = CRUISE.replace("[18 km/h, 36 km/h]", "36 km/h").replace("expect:", CAMERAS)

PIXELS = """async (source) => {
    const image = new Image();
    image.src = source;
    await image.decode();
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    return [...context.getImageData(0, 0, image.width, image.height).data];
}"""
FRAMES = """async (bytes) => {
    const decoder = new ImageDecoder({data: new Uint8Array(bytes), type: "image/png"});
    await decoder.tracks.ready;
    await decoder.completed;
    const frames = [];
    for (let frameIndex = 0; frameIndex < decoder.tracks.selectedTrack.frameCount; frameIndex++) {
        const {image} = await decoder.decode({frameIndex});
        const size = [image.displayWidth, image.displayHeight];
        const context = new OffscreenCanvas(...size).getContext("2d");
        context.drawImage(image, 0, 0);
        frames.push([image.duration, [...context.getImageData(0, 0, ...size).data]]);
    }
    return frames;
}"""


def pixels_of(page, file):
    return page.evaluate(
        PIXELS, "data:image/png;base64," + base64.b64encode(Path(file).read_bytes()).decode()
    )


def rendered(page, source, time):
    ran = command("render", source, "-o", "one.png", "--at", str(time))
    assert ran.returncode == 0, ran.stderr
    return pixels_of(page, "one.png")


def shown(page, index):
    return page.evaluate(PIXELS, page.locator(".cameras img").nth(index).get_attribute("src"))


def test_a_failure_shows_what_the_cameras_saw(show):
    file = write("seeing.yaml", SEEING + "weather: WetNoon\n")
    page = show("run", file)
    expect(page.locator(".cameras figcaption b")).to_have_text([f"ego, {NAME}"] * 3 + ["ego, labels"])
    expect(page.locator(".cameras button")).to_have_text(["3.05 s", "4.05 s", "5.05 s", "4.00 s"])
    assert shown(page, 2) == rendered(page, file, 5.05) != shown(page, 1)
    centre = 4 * (12 * 32 + 16)
    assert shown(page, 3)[centre : centre + 3] == [128, 64, 128]
    expect(page.locator(".events")).not_to_contain_text("sensor")
    expect(page.locator(".events")).not_to_contain_text("weather")


def test_a_pass_and_a_case_without_a_camera_have_no_pictures(show):
    passing = write("passing.yaml", SEEING.replace("60.2", "200"))
    page = show("run", passing, write("blind.yaml", CRUISE))
    expect(page.locator(".failures")).to_be_visible()
    expect(page.locator(".cameras")).to_have_count(0)
    assert 'picturesLeftOut":' not in Path("report.html").read_text()


def test_a_trace_shows_its_cameras(show):
    command("run", write("seeing.yaml", SEEING), "--trace", ".")
    page = show("trace", "view", "seeing.trace", status=0)
    time = page.locator(".cameras button").nth(2).inner_text().removesuffix(" s")
    assert shown(page, 2) == rendered(page, "seeing.trace", time)


def test_a_python_agents_own_camera_is_shown_as_it_saw(show):
    write(
        "seer.py",
        """
        import carla

        class Agent:
            def __init__(self, vehicle):
                world = vehicle.get_world()
                blueprint = world.get_blueprint_library().find("sensor.camera.rgb")
                blueprint.set_attribute("image_size_x", "48")
                blueprint.set_attribute("image_size_y", "32")
                self.camera = world.spawn_actor(blueprint, carla.Transform(carla.Location(z=2)), vehicle)
                self.camera.listen(lambda image: image.save_to_disk(f"saw/{image.timestamp:.2f}.png"))
            def set_destination(self, goal):
                pass
            def done(self):
                return False
            def run_step(self):
                return carla.VehicleControl(throttle=1)
        """,
    )
    file = drive("type: python, entry: 'seer.py:Agent'", more="end_when: time >= 3")
    command("run", file, "--trace", ".", "--allow-exec")
    page = show("trace", "view", "drive.trace", status=0)
    expect(page.locator(".cameras button")).to_have_text(["0.50 s", "1.50 s"])
    assert shown(page, 1) == pixels_of(page, "saw/1.50.png") == rendered(page, "drive.trace", 1.5)


def test_a_large_picture_is_reduced(show):
    page = show(
        "run", write("large.yaml", SEEING.replace("width: 96, height: 64", "width: 1600, height: 900"))
    )
    expect(page.locator(".cameras figcaption").nth(2)).to_contain_text("900, reduced to 1/")
    assert Path("report.html").stat().st_size < 2_000_000


def test_a_long_suite_says_which_pictures_it_left_out(show):
    many = SEEING.replace("params:", f"params:\n  copy: {list(range(1, 401))}").replace("8 s", "2.5 s")
    page = show(
        "run", write("many.yaml", many.replace("60.2", "32").replace("96, height: 64", "16, height: 8"))
    )
    for case, pictures, lack in [(1, 4, None), (200, 1, "3 pictures"), (400, 0, "4 pictures")]:
        page.evaluate(f"location.hash = '#case-{case}'")
        expect(page.locator("h1").last).to_contain_text(f"copy={case})")
        expect(page.locator(".cameras img")).to_have_count(pictures)
        expect(page.locator(".cameras .notice")).to_contain_text([f"no room for {lack}"] if lack else [])


def test_chromium_plays_an_animation(show):
    file = write("seeing.yaml", SEEING)
    page = show("run", file)
    command("render", file, "-o", "drive.png", "--to", "1", "--fps", "2")
    frames = page.evaluate(FRAMES, list(Path("drive.png").read_bytes()))
    assert frames == [[500_000, rendered(page, file, time)] for time in (0, 0.5, 1)]
