name: Takes the cheapest route across town, and keeps every rule
tags: [routes]
map: town
duration: 4 min
actors:
  ego:
    at: {road: 7, lane: 1, s: 100}
    agent: {type: autopilot, to: {road: 6, lane: -1, s: 200}}
expect:
  - route_optimal: ego
  - arrives: ego
  - obeys_lights: ego
  - obeys_stop_signs: ego
  - obeys_speed_limit: ego
  - stays_on_road: ego
  - keeps_direction: ego
  - no_solid_line_crossing: ego
