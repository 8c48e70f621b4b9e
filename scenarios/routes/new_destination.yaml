name: Does not turn back to an old waypoint after replanning
tags: [routes, reported]
map: town
lights: green
params:
  told_at: [40 m, 90 m, 130 m]
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    agent: {type: autopilot, to: {road: 2, lane: -1, s: 100}}
events:
  - name: new goal
    when: ego.s > told_at
    action: {set_destination: {actor: ego, to: {road: 4, lane: -1, s: 50}}}
expect:
  - always: {value: ego.yaw, above: -10, below: 100}
  - route_optimal: ego
  - arrives: {actor: ego, within: 35 s}
  - keeps_direction: ego
