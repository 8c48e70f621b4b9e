name: The behavior agent follows a slower car, in each style
tags: [carla_agents, following]
map: {street: {length: 600 m}}
params:
  style: [cautious, normal, aggressive]
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    agent: {type: behavior, style: $style}
  lead:
    at: {ahead_of: ego, by: 60 m}
    speed: 20 km/h
    agent: {type: constant_velocity, speed: 20 km/h}
expect:
  - no_collision: ego
  - eventually: {value: "clearance(ego, lead)", below: 20 m}
