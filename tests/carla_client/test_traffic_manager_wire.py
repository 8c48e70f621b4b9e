"""This needs a process of its own: every client in a process resets all its Traffic Managers."""

import carla
import pytest

from driving import STEP, free_port


@pytest.mark.parametrize("synchronous", [False, True])
def test_a_client_with_a_traffic_manager_gets_each_map_that_it_loads(client, synchronous):
    client.load_world("street").apply_settings(carla.WorldSettings(synchronous, False, STEP))
    manager = client.get_trafficmanager(free_port())
    manager.set_synchronous_mode(synchronous)
    for name in ["town", "grid"] * 5:
        assert client.load_world(name, False).get_map().name == f"Carla/Maps/{name}"
        client.get_world().tick()
    manager.shut_down()
