name: Is done at its goal, and no sooner
description: A run ends when its agent is done, so an agent that is done too early never arrives.
tags: [routes, reported]
map: town
lights: green
duration: 3 min
params:
  goal: [45 m, 53 m, 60 m, 173 m]  # The first goal lies behind the start, a lap away.
actors:
  ego:
    at: {road: 1, lane: -2, s: 50}
    agent: {type: autopilot, to: {road: 1, lane: -2, s: $goal}}
expect:
  - arrives: {actor: ego, radius: 0.6 m}
