name: Crosses town in dense traffic
tags: [traffic]
map: town
duration: 5 min
seed: $draw
params:
  draw: [1, 2, 3]
traffic: {vehicles: 40}
actors:
  ego:
    at: {road: 7, lane: -1, s: 150}
    agent: {type: autopilot, to: {road: 5, lane: 1, s: 150}}
expect:
  - arrives: ego
  - no_collision: all
  - obeys_lights: all
  - obeys_stop_signs: all
  - obeys_speed_limit: all
