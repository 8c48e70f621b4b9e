name: Merges from a ramp, wherever the through traffic is
tags: [highway]
map: {highway: {lanes: 2, on_ramp: 200 m, length: 1500 m}}
duration: 90 s
params:
  start: [20 m, 50 m, 80 m, 110 m]
actors:
  ego:
    at: {road: 1, lane: -4, s: 100}
    speed: 70 km/h
    agent: {type: autopilot, speed: 90 km/h, to: {road: 1, lane: -2, s: 900}}
  first:
    at: {road: 1, lane: -2, s: $start}
    speed: 90 km/h
    agent: {type: autopilot, speed: 90 km/h, overtakes: false}
  second:
    at: {ahead_of: first, by: 45 m}
    speed: 90 km/h
    agent: {type: autopilot, speed: 90 km/h, overtakes: false}
expect:
  - arrives: {actor: ego, within: 60 s}
  - no_collision: all
  - stays_on_road: ego
  - no_solid_line_crossing: ego
