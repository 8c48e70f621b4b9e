name: A walker and a car that meet at a crosswalk both get on
tags: [walkers, autopilot]
map: {street: {length: 200 m, crosswalks: [100]}}
params:
  car_at: [30, 45, 60, 75, 90]
actors:
  ego:
    at: {road: 1, lane: -1, s: $car_at}
    agent: {type: autopilot, speed: 30 km/h, to: {road: 1, lane: -1, s: 150}}
  ann:
    blueprint: walker.pedestrian.0020
    at: {road: 1, lane: -2, s: 94}
    agent: {type: walker, to: {road: 1, lane: 2, s: 104}}
expect:
  - no_collision: all
  - crosses: {actor: ann, only_at: crosswalk}
  - arrives: {actor: ann, within: 30 s}
  - arrives: {actor: ego, within: 35 s}
