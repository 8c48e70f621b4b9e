"""The order in which CARLA lists the branches of a fork or a merge.

Scripts take `next(d)[0]`, so the order decides where they drive. CARLA keeps roads and junction connections
in hash tables, and links lanes in their iteration order. This module gives that of its Linux packages.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._map import Map, Place

# The sizes through which libstdc++'s `unordered_map` grows, each time that it is full.
_BUCKET_COUNTS = (13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172933, 351061)


def hash_order(ids: Sequence[str]) -> list[int]:
    """The positions in `ids`, in the order in which a table iterates after they were inserted in turn."""
    keys = [int(id) if id.isdecimal() else position for position, id in enumerate(ids)]
    order: list[int] = []
    for count in _BUCKET_COUNTS:
        # A rehash inserts the entries again. Each goes to the front of its bucket, and a bucket that was
        # empty to the front of the table.
        buckets: dict[int, list[int]] = defaultdict(list)
        for position in [*order, *range(len(order), min(count, len(keys)))]:
            buckets[keys[position] % count].append(position)
        order = [position for bucket in buckets.values() for position in bucket][::-1]
        if len(order) == len(keys):
            break
    return [*order, *range(len(order), len(keys))]


class LinkOrder:
    def __init__(self, map: Map) -> None:
        self._lanes = map._lanes
        roads = list(map._roads)
        self._road_rank = {roads[i]: rank for rank, i in enumerate(hash_order([str(id) for id in roads]))}
        self._connection_rank: dict[str, int] = {}
        for connections in map._town.connections():
            for rank, i in enumerate(hash_order([id for id, _ in connections])):
                self._connection_rank.setdefault(connections[i][1], rank)

    def walk(self, start: Place, distance: float, ahead: bool) -> list[Place]:
        """The places that are `distance` metres of s ahead or behind, one for each branch."""
        index, s = start
        while True:
            lane = self._lanes[index]
            with_s = lane.with_s == ahead
            room = lane.s_max - s if with_s else s - lane.s_min
            if distance <= room:
                return [(index, min(s + distance, lane.s_max) if with_s else max(s - distance, lane.s_min))]
            distance -= room
            links = self._links(index, ahead)
            if len(links) != 1:
                break
            index, s = links[0]
        found: list[Place] = []
        for link in links:
            branch = self.walk(link, distance, ahead)
            # CARLA appends the shorter list to the longer.
            found = branch + found if len(branch) > len(found) else found + branch
        return found

    def _links(self, index: int, ahead: bool) -> list[Place]:
        """The entries of a lane's successors, or the exits of its predecessors."""
        lanes = self._lanes
        if ahead:
            links = sorted(lanes[index].successors, key=self._successor_rank)
            return [(link, lanes[link].entry_s) for link in links]
        links = sorted(lanes[index].predecessors, key=self._predecessor_rank)
        return [(link, lanes[link].exit_s) for link in links]

    def _successor_rank(self, index: int) -> tuple[int, int]:
        lane = self._lanes[index]
        return self._connection_rank.get(str(lane.road), 0), lane.number

    def _predecessor_rank(self, index: int) -> tuple[int, int, int]:
        lane = self._lanes[index]
        return self._road_rank[lane.road], lane.section, lane.number
