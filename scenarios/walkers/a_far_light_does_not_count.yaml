name: A light that does not govern the crossing holds nobody
tags: [walkers, lights]
map: town
lights: green
actors:
  ann:
    blueprint: walker.pedestrian.0020
    at: {road: 5, lane: -2, s: 200}
    agent: {type: walker, to: {road: 5, lane: 2, s: 200}}
expect:
  - arrives: {actor: ann, within: 10 s}
