name: Settles after a lane change
description: The centre of lane -2 is at y = 5.25.
tags: [control, reported]
map: {highway: {length: 1500 m}}
duration: 25 s
params:
  cruise: [30 km/h, 50 km/h, 90 km/h, 120 km/h]
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    speed: $cruise
    agent: {type: autopilot, speed: $cruise}
events:
  - when: time > 2
    action: {change_lane: {actor: ego, direction: right, duration: 3 s}}
expect:
  - always: {value: ego.y, below: 5.55 m}
  - always: {value: math.abs(ego.y - 5.25), below: 0.1 m, after: time > 10}
