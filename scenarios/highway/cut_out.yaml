name: Stops for a broken-down car when the lead swerves round it
tags: [highway, following]
map: {highway: {lanes: 2}}
duration: 30 s
actors:
  ego:
    at: {road: 1, lane: -2, s: 10}
    speed: 80 km/h
    agent: {type: autopilot, speed: 80 km/h, overtakes: false}
  lead:
    at: {ahead_of: ego, by: 40 m}
    speed: 80 km/h
    agent: {type: autopilot, speed: 80 km/h, ignore_vehicles: true}
  wreck:
    at: {ahead_of: ego, by: 300 m}
events:
  - name: cuts out
    when: clearance(lead, wreck) < 50
    action: {change_lane: {actor: lead, direction: left}}
expect:
  - no_collision: all
  - stops: {actor: ego, before: wreck, gap: [1 m, 5 m]}
