name: Does not hit a car that stands at an angle in its lane
description: The car's centre may be outside the lane while one of its corners is in it.
tags: [obstacles, reported]
map: {street: {length: 200 m, parking: true}}
duration: 30 s
params:
  angle: [30, 60, 90, 135]
  aside: [0 m, 2 m]
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    speed: 50 km/h
    agent: {type: autopilot, overtakes: false}
  askew:
    at: {road: 1, lane: -1, s: 100, offset: $aside, yaw: $angle}
expect:
  - no_collision: ego
  - stops: {actor: ego, before: askew, gap: [0.5 m, 5 m]}
