name: "Known fault: the basic agent waits for ever behind a parked car"
tags: [carla_agents, known_fault]
map: {street: {length: 200 m, lanes: 2}}
actors:
  ego:
    at: {road: 1, lane: -2, s: 10}
    agent: {type: basic, to: {road: 1, lane: -2, s: 150}}
  parked:
    at: {ahead_of: ego, by: 50 m}
expect:
  - no_collision: ego
  - fails: {not_blocked: {actor: ego, duration: 40 s}}
