name: Brakes for someone who steps out from behind a van
description: Agents see through things, so the walker appears only once the van would not hide her.
tags: [pedestrians]
map: {street: {length: 200 m, parking: true}}
params:
  gap: {min: 8 m, max: 40 m, default: 22 m}
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    agent: {type: autopilot, speed: 40 km/h, to: {road: 1, lane: -1, s: 150}}
  van:
    blueprint: vehicle.mercedes.sprinter
    at: {road: 1, lane: -2, s: 96}
events:
  - name: steps out
    when: ego.s > 100 - gap
    action:
      - spawn: {actor: walker, blueprint: walker.pedestrian.0020, at: {road: 1, lane: -2, s: 100, offset: -0.5 m}}
      - walk: {actor: walker, to: {road: 1, lane: 3, s: 100}}
expect:
  - no_collision: ego
  - eventually: {value: ego.speed, below: 15 km/h, after: ego.s > 100 - gap, within: 4 s}
  - arrives: ego
