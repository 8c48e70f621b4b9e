name: Does not change lane into a car
description: Another car is alongside, or closing from behind, when the ego is told to change lane.
tags: [highway, reported]
map: {highway: {lanes: 2, length: 1500 m}}
duration: 35 s
params:
  ahead: [-40 m, -15 m, -5 m, 0 m, 5 m]
actors:
  ego:
    at: {road: 1, lane: -2, s: 100}
    speed: 80 km/h
    agent: {type: autopilot, speed: 80 km/h}
  other:
    at: {ahead_of: ego, by: $ahead, lane: -1}
    speed: 100 km/h
    agent: {type: autopilot, speed: 100 km/h, overtakes: false}
events:
  - name: told to move over
    when: time > 0.5
    action: {change_lane: {actor: ego, direction: left}}
expect:
  - always: {value: "clearance(ego, other)", above: 1 m}
  - always: {value: other.speed, above: 70 km/h}
  - eventually: ego.lane == -1
