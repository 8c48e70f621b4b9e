name: Overtakes a slow van, and returns to its lane
tags: [highway]
map: {highway: {lanes: 2, length: 1500 m}}
duration: 70 s
actors:
  ego:
    at: {road: 1, lane: -2, s: 10}
    speed: 100 km/h
    agent: {type: autopilot, speed: 110 km/h, to: {road: 1, lane: -2, s: 1200}}
  van:
    blueprint: vehicle.mercedes.sprinter
    at: {ahead_of: ego, by: 150 m}
    speed: 50 km/h
    agent: {type: autopilot, speed: 50 km/h}
expect:
  - eventually: ego.lane == -1
  - arrives: {actor: ego, within: 55 s}
  - always: {value: "clearance(ego, van)", above: 1 m}
