name: A goal across a street with no crosswalk is reported as unreachable
tags: [walkers]
map: {street: {}}
actors:
  ann:
    blueprint: walker.pedestrian.0020
    at: {road: 1, lane: -2, s: 30}
    agent: {type: walker, to: {road: 1, lane: 2, s: 30}}
expect:
  - route: {actor: ann, status: unreachable}
  - route_optimal: ann
