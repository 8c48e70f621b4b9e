"""Passes readings to an agent's process through a file that both have open.

The file stays in the page cache, so it takes a fraction of the time that pickling an image into a pipe does.
"""

import os
from typing import Any


def store(file: int, readings: list[Any]) -> list[Any]:
    """Writes each reading's last field, its `raw_data`, and replaces it by its offset and size."""
    stored, offset = [], 0
    for reading in readings:
        if reading is not None:
            *fields, raw_data = reading
            if os.pwrite(file, raw_data, offset) != len(raw_data):
                raise OSError("the temporary folder has no room for a sensor's reading")
            reading = (*fields, offset, len(raw_data))
            offset += len(raw_data)
        stored.append(reading)
    return stored


def load(file: int, stored: list[Any]) -> list[Any]:
    """The inverse of `store`."""
    readings = []
    for reading in stored:
        if reading is not None:
            *fields, offset, size = reading
            raw_data = bytearray(size)
            os.preadv(file, [raw_data], offset)
            reading = (*fields, raw_data)
        readings.append(reading)
    return readings
