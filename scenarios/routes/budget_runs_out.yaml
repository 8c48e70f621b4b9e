name: Stays put when its search runs out of budget
tags: [routes]
map: {grid: {blocks: [4, 4]}}
duration: 5 s
budgets:
  route: {nodes: 8}
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    agent: {type: autopilot, to: {road: 20, lane: -1, s: 40}}
expect:
  - route: {actor: ego, status: exhausted, limit: nodes}
  - always: {value: ego.speed, below: 0.1 m/s}
