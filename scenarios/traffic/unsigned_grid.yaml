name: Traffic keeps moving through junctions with no signs, on either side of the road
tags: [traffic, junctions]
map: {grid: {blocks: [2, 2], control: none, left_hand_traffic: $keep_left}}
duration: 2 min
params:
  keep_left: [false, true]
traffic: {vehicles: 30}
expect:
  - no_collision: all
  - stays_on_road: all
  - not_blocked: {actor: all, duration: 45 s}
