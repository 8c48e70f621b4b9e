name: Takes a bend no faster than a passenger would like
tags: [control]
map: {street: {radius: $radius, length: 120 m, speed_limit: 80 km/h}}
params:
  radius: [-50 m, -20 m, 20 m, 50 m]
actors:
  ego:
    at: {road: 1, lane: -1, s: 5}
    agent: {type: autopilot, to: {road: 1, lane: -1, s: 110}}
expect:
  - always: {value: ego.speed^2 / math.abs(radius), below: 3.5}  # Sideways acceleration, in m/s².
  - keeps_direction: {actor: ego, max_share: 0.01}
  - stays_on_road: {actor: ego, max_share: 0.01}
  - arrives: ego
