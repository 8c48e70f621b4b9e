name: A search that runs out of budget leaves the walker on its way
tags: [walkers, budgets]
map: {street: {}}
budgets: {walk: {nodes: 30}}
actors:
  ann:
    blueprint: walker.pedestrian.0020
    at: {road: 1, lane: -2, s: 10}
    agent: {type: walker, to: {road: 1, lane: -2, s: 30}}
events:
  - when: time > 2
    action: {set_destination: {actor: ann, to: {road: 1, lane: -2, s: 280}}}
expect:
  - walker_events: {actor: ann, in_order: [replan, arrive]}
  - arrives: {actor: ann, to: {x: 30, y: 4.75}, radius: 0.15 m}
