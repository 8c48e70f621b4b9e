name: Euro NCAP CCRs
description: Car-to-car rear, stationary. Offsets of 0.9 m and 0.45 m give overlaps of 50 % and 75 %.
tags: [euro_ncap]
map: {street: {length: 300 m, lane_width: 4 m, speed_limit: 80 km/h}}
duration: 45 s
params:
  cruise: [10 km/h, 20 km/h, 30 km/h, 40 km/h, 50 km/h, 60 km/h, 70 km/h, 80 km/h]
  aside: [-0.9 m, -0.45 m, 0 m, 0.45 m, 0.9 m]
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    speed: $cruise
    agent: {type: autopilot, speed: $cruise, overtakes: false}
  target:
    at: {ahead_of: ego, by: 90 m, offset: $aside}
expect:
  - no_collision: ego
  - stops: {actor: ego, before: target, gap: [0.5 m, 5 m]}
