name: Does not brake for a car on the road below
description: One turn of a spiral ramp ends 9 m above where it starts, right over the parked car.
tags: [obstacles, reported]
map: {street: {radius: 30 m, length: 188 m, grade: 5 %, sidewalks: false}}
actors:
  ego:
    at: {road: 1, lane: -1, s: 60}
    agent: {type: autopilot, overtakes: false, to: {road: 1, lane: -1, s: 187}}
  below:
    at: {road: 1, lane: -1, s: 0}
expect:
  - arrives: {actor: ego, radius: 1 m, within: 25 s}
  - no_collision: ego
