"""The client. It opens no connection: its world lives in this process."""

from __future__ import annotations

import atexit
from collections.abc import Iterable

from .. import _native
from ._map import Map
from ._missing import Partial
from ._traffic_manager import TrafficManager
from ._values import OpendriveGenerationParameters
from ._world import EmptyWorld, World
from .command import Command, Response

_API_VERSION = "0.9.16"

worlds: dict[int | None, World] = {}
"""The worlds by port, which clients share as they would a server. The key `None` serves every port."""


@atexit.register
def _warn_of_worlds_that_never_ticked() -> None:
    for world in worlds.values():
        if isinstance(world, EmptyWorld):
            world._warn_if_never_ticked()


def _find_map(name: str) -> Map:
    map = Map._of(_native.Towns([]).find(_native.short_map_name(name)))
    map.name = map._town.name_for(name)
    return map


class Client(Partial):
    def __init__(self, host: str = "127.0.0.1", port: int = 2000, worker_threads: int = 0) -> None:
        self._port = port

    def set_timeout(self, seconds: float) -> None:
        pass

    def get_client_version(self) -> str:
        return _API_VERSION

    get_server_version = get_client_version

    def get_available_maps(self) -> list[str]:
        """The built-in maps, and those in ROADTEST_MAP_PATH."""
        return _native.Towns([]).available_maps()

    def get_world(self) -> World:
        """An agent gets its scenario's world. A script's world starts as the built-in town."""
        return worlds.get(None) or worlds.get(self._port) or self.load_world("town")

    def load_world(self, map_name: str, reset_settings: bool = True) -> World:
        """`map_name` is any value of a scenario's `map`, or a long name like `/Game/Carla/Maps/Town02`."""
        return self._start(_find_map(map_name), reset_settings)

    def load_world_if_different(self, map_name: str, reset_settings: bool = True) -> None:
        map, loaded = _find_map(map_name), self.get_world().get_map()
        # An agent cannot load a world, and a layered town has the same roads as its scenario's.
        if map._town.label() != loaded._town.label() or (map.name != loaded.name and None not in worlds):
            self._start(map, reset_settings)

    def reload_world(self, reset_settings: bool = True) -> World:
        return self._start(self.get_world().get_map(), reset_settings)

    def generate_opendrive_world(
        self,
        opendrive: str,
        parameters: OpendriveGenerationParameters | None = None,
        reset_settings: bool = True,
    ) -> World:
        return self._start(Map("OpenDriveMap", opendrive), reset_settings)

    def get_trafficmanager(self, port: int = 8000) -> TrafficManager:
        return TrafficManager(port, self.get_world)

    def apply_batch(self, commands: Iterable[Command], do_tick: bool = False) -> None:
        self.apply_batch_sync(commands, do_tick)

    def apply_batch_sync(self, commands: Iterable[Command], do_tick: bool = False) -> list[Response]:
        world = self.get_world()
        responses = []
        for command in commands:
            try:
                responses.append(Response(command._apply(world)))
            except RuntimeError as error:
                responses.append(Response(error=str(error)))
        if do_tick:
            world.tick()
        return responses

    def _start(self, map: Map, reset_settings: bool) -> World:
        if None in worlds:
            raise RuntimeError("an agent cannot load another world")
        world = EmptyWorld(map)
        if old := worlds.get(self._port):
            if not reset_settings:
                world.apply_settings(old.get_settings())
            world.id = old.id + 1
            old._expire(world)
        worlds[self._port] = world
        return world
