name: Passes a parked car once the oncoming lane is clear
tags: [obstacles]
map: {street: {length: 300 m}}
actors:
  ego:
    at: {road: 1, lane: -1, s: 40}
    agent: {type: autopilot, to: {road: 1, lane: -1, s: 180}}
  parked:
    at: {road: 1, lane: -1, s: 100}
  oncoming:
    at: {road: 1, lane: 1, s: 250}
    speed: 40 km/h
    agent: {type: autopilot, speed: 40 km/h}
expect:
  - no_collision: all
  - stays_on_road: ego
  - arrives: ego
