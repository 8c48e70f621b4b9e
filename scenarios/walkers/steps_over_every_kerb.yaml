name: A walker stalls at no kerb on its way through a grid
tags: [walkers]
map: {grid: {blocks: [2, 2], block_size: 60 m, control: none, lanes: 2}}
duration: 4 min
params:
  cross: [crosswalks, anywhere]
actors:
  ann:
    blueprint: walker.pedestrian.0020
    at: {road: 1, lane: 3, s: 10}
    agent: {type: walker, cross: $cross, to: {road: 6, lane: -3, s: 20}}
expect:
  - walker_events: {actor: ann, in_order: [enter_road, leave_road, enter_road, leave_road, arrive]}
  - fails: {walker_events: {actor: ann, in_order: [stuck]}}
  - always: {value: ann.speed, above: 0.2 m/s, after: time > 1, within: 90 s}
  - route_optimal: ann
