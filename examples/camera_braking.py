"""A `process` agent that stops for anything red that its camera `front` sees in its way.

The picture comes through shared memory. The driver does not look at `actors`, so fog can blind it.
"""

import json
import math
import mmap
import sys
from typing import Any

HALF_WIDTH = 1.0  # Metres to each side of the camera's axis that must be clear.
LEAST_RED = 0.5  # Of that width, which is more than the rear lamps of a car in another colour.
MARGIN = 8.0  # Metres from the camera to the obstacle, at rest.
COMFORTABLE = 2.5  # m/s²


def distance_to_red(pixels: bytes, camera: dict[str, Any], height_above_road: float) -> float:
    """Takes the lowest red row for where the obstacle meets a level road."""
    rows, columns, _ = camera["shape"]
    focal_length = columns / 2 / math.tan(math.radians(camera["fov"]) / 2)
    for row in range(rows - 1, rows // 2, -1):
        distance: float = height_above_road * focal_length / (row + 0.5 - rows / 2)
        reach = min(round(HALF_WIDTH * focal_length / distance) + 1, columns // 2)
        middle = row * columns + columns // 2
        strip = pixels[4 * (middle - reach) : 4 * (middle + reach)]  # Blue, green, red and 255.
        reds = sum(red > 1.5 * green + 20 for green, red in zip(strip[1::4], strip[2::4], strict=True))
        if reds > LEAST_RED * 2 * reach:
            return distance
    return math.inf


def main() -> None:
    memory = None
    braking = 0.0
    for seen in map(json.loads, sys.stdin):
        if memory is None:
            with open(seen["sensor_memory"]["path"], "rb") as file:
                memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        ego, lane, camera = seen["ego"], seen["lanes"]["own"], seen["sensors"]["front"]
        pixels = memory[camera["offset"] : camera["offset"] + camera["size"]]

        room = distance_to_red(pixels, camera, camera["pose"]["z"] - ego["z"]) - MARGIN
        needed = ego["speed"] ** 2 / (2 * max(room, 0.1))
        if needed > COMFORTABLE:
            braking = max(braking, needed)
        off_course = math.sin(math.radians(ego["yaw"] - lane["yaw"]))
        answer = {
            "acceleration": -braking or seen["target_speed"] - ego["speed"],
            "curvature": lane["curvature"] - 0.005 * lane["offset"] - 0.15 * off_course,
        }
        print(json.dumps(answer), flush=True)


main()
