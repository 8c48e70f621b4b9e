name: Avoids a car that runs the red light
tags: [junctions, lights]
map: town
lights: {1021: green, 1022: red, 1023: green, 1024: red}
params:
  runner_from: [15 m, 20 m, 25 m, 30 m, 35 m]
actors:
  ego:
    at: {road: 1, lane: -2, s: 105}
    speed: 50 km/h
    agent: {type: autopilot, to: {road: 2, lane: -2, s: 60}}
  runner:
    at: {road: 3, lane: -1, s: $runner_from}
    speed: 50 km/h
    agent:
      type: autopilot
      ignore_traffic_lights: true
      ignore_vehicles: true
      to: {road: 4, lane: -1, s: 60}
expect:
  - fails: {obeys_lights: runner}
  - no_collision: ego
  - arrives: ego
