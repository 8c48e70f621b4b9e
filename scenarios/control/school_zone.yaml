name: Is down to 30 km/h by the sign, and speeds up after the next
tags: [control, signs]
map: town
actors:
  ego:
    at: {road: 5, lane: -1, s: 210}
    speed: 50 km/h
    agent: {type: autopilot, to: {road: 6, lane: -1, s: 260}}
expect:
  - obeys_speed_limit: {actor: ego, grace: 0 s}
  - eventually: {value: ego.speed, above: 36 km/h, after: "on_road(ego, 6) and ego.s > 140"}
  - arrives: ego
