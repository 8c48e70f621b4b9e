name: Holds its lane and its speed without weaving
tags: [control, reported]
map: {highway: {length: 2500 m}}
step: $tick
params:
  cruise: [10 km/h, 50 km/h, 120 km/h]
  tick: [0.02 s, 0.1 s]
actors:
  ego:
    at: {road: 1, lane: -1, s: 10, offset: 0.8 m, yaw: 3}
    agent: {type: autopilot, speed: $cruise}
expect:
  - always: {value: math.abs(ego.offset), below: 0.05 m, after: time > 20}
  - always: {value: math.abs(ego.speed / cruise - 1), below: 0.02, after: time > 30}
