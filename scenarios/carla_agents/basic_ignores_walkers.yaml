name: "Known fault: the basic agent does not see walkers"
tags: [carla_agents, known_fault]
map: {street: {length: 200 m}}
duration: 20 s
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    agent: {type: basic, speed: 30 km/h}
  walker:
    blueprint: walker.pedestrian.0020
    at: {ahead_of: ego, by: 60 m}
expect:
  - fails: {no_collision: ego}
