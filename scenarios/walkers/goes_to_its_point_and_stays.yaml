name: A walker goes to the very point that it was given, and stays there
tags: [walkers]
map: {street: {}}
duration: 60 s
params:
  goal_x: [3, 47.3, 61]
  goal_y: [3.9, 5.6]
actors:
  ann:
    blueprint: walker.pedestrian.0020
    at: {road: 1, lane: -2, s: 30}
    agent: {type: walker, to: {x: $goal_x, y: $goal_y}}
  # The run lasts for as long as the walker walks.
  bob:
    blueprint: walker.pedestrian.0020
    at: {road: 1, lane: 2, s: 10}
    agent: {type: walker, to: {road: 1, lane: 2, s: 290}}
expect:
  - arrives: {actor: ann, radius: 0.15 m, within: 25 s}
  - always: {value: math.abs(ann.x - goal_x) + math.abs(ann.y - goal_y), below: 0.2, after: time > 25}
