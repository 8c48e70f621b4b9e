name: Settles behind a slower car
tags: [following]
map: {street: {length: 800 m}}
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    speed: 50 km/h
    agent: autopilot
  lead:
    at: {ahead_of: ego, by: 80 m}
    speed: 25 km/h
    agent: {type: autopilot, speed: 25 km/h}
expect:
  - always: {value: "ttc(ego, lead)", above: 3 s}
  - always: {value: ego.speed, above: 24 km/h, below: 26 km/h, after: time > 35}
  - always: {value: "clearance(ego, lead)", above: 8 m, below: 15 m, after: time > 35}
