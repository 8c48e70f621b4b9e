"""Scripts for CARLA's API, which tests/python/test_serve.py runs on each front.

Under `roadtest serve`, `carla` is the makers' package. Otherwise it is the stand-in, and the files whose
names end in `_wire` are left out.
"""

import os
import sys

import pytest

if "ROADTEST_SERVER_PORT" not in os.environ:
    from roadtest import carla as stand_in

    sys.modules["carla"] = stand_in
    collect_ignore_glob = ["*_wire.py"]

import carla

from driving import connect, load


@pytest.fixture(scope="session")
def client():
    return connect()


@pytest.fixture
def world(client) -> carla.World:
    """A straight street of 600 m along x, with two lanes each way, sidewalks, and lights at its middle."""
    return load(client, "street")
