name: Gives way to the main road
tags: [junctions, signs]
map: town
params:
  main_from: [200 m, 215 m, 230 m]
actors:
  ego:
    at: {road: 4, lane: -1, s: 55}
    speed: 30 km/h
    agent: {type: autopilot, to: {road: 8, lane: -1, s: 40}}
  main:
    at: {road: 7, lane: -1, s: $main_from}
    speed: 50 km/h
    agent: {type: autopilot, to: {road: 8, lane: -1, s: 140}}
expect:
  - no_collision: all
  - always: {value: main.speed, above: 45 km/h, within: 8 s}
  - arrives: all
