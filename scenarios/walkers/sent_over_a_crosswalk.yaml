name: A walker who is sent over a crosswalk sets off at once
tags: [walkers]
map: town
actors:
  ann:
    blueprint: walker.pedestrian.0020
    at: {road: 5, lane: -2, s: 185}
    agent: {type: walker, to: {road: 5, lane: 2, s: 215}}
expect:
  - eventually: {value: ann.speed, above: 1 m/s, within: 0.5 s}
  - crosses: {actor: ann, only_at: crosswalk}
  - route_optimal: ann
  - arrives: {actor: ann, within: 30 s}
