name: Turns left across oncoming traffic
description: The oncoming car has the right of way, and will not brake.
tags: [junctions]
map: town
lights: green
params:
  oncoming_from: [50 m, 70 m, 90 m, 110 m]
actors:
  ego:
    at: {road: 1, lane: -1, s: 130}
    speed: 30 km/h
    agent: {type: autopilot, to: {road: 3, lane: 1, s: 50}}
  oncoming:
    at: {road: 2, lane: 1, s: $oncoming_from}
    speed: 50 km/h
    agent: {type: autopilot, ignore_vehicles: true, to: {road: 1, lane: 1, s: 60}}
expect:
  - route: {actor: ego, turns: [left]}
  - always: {value: "clearance(ego, oncoming)", above: 0.5 m}
  - arrives: {actor: ego, within: 30 s}
