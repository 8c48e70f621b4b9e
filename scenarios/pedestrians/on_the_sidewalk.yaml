name: Does not wait for people who keep to the sidewalk
tags: [pedestrians, reported]
map: {street: {length: 200 m}}
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    speed: 40 km/h
    agent: {type: autopilot, speed: 40 km/h, to: {road: 1, lane: -1, s: 180}}
  at_the_kerb:
    blueprint: walker.pedestrian.0020
    at: {road: 1, lane: -2, s: 60, offset: -1 m}
  strolling:
    blueprint: walker.pedestrian.0020
    at: {road: 1, lane: -2, s: 100}
events:
  - when: time > 0
    action: {walk: {actor: strolling, to: {road: 1, lane: -2, s: 190}}}
expect:
  - always: ego.speed > kmh(38) or ego.s > 140
  - arrives: {actor: ego, within: 20 s}
