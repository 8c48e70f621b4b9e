name: Euro NCAP CCRm
description: Car-to-car rear, moving. Offsets of 0.9 m and 0.45 m give overlaps of 50 % and 75 %.
tags: [euro_ncap]
map: {street: {length: 400 m, lane_width: 4 m, speed_limit: 80 km/h}}
duration: 40 s
params:
  cruise: [30 km/h, 40 km/h, 50 km/h, 60 km/h, 70 km/h, 80 km/h]
  aside: [-0.9 m, -0.45 m, 0 m, 0.45 m, 0.9 m]
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    speed: $cruise
    agent: {type: autopilot, speed: $cruise, overtakes: false}
  target:
    at: {ahead_of: ego, by: 70 m, offset: $aside}
    speed: 20 km/h
    agent: {type: constant_velocity, speed: 20 km/h, offset: $aside}
expect:
  - always: {value: "clearance(ego, target)", above: 2 m}
  - eventually: {value: ego.speed, below: 21 km/h}
