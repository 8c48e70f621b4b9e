name: Stops for a box that appears in its lane
tags: [obstacles]
map: {street: {length: 300 m}}
duration: 20 s
params:
  gap: {min: 10 m, max: 50 m, default: 30 m}
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    speed: 50 km/h
    agent: {type: autopilot, overtakes: false}
events:
  - name: load falls
    when: time > 5
    action:
      spawn: {actor: box, blueprint: static.prop.box, size: [1, 1, 1], at: {ahead_of: ego, by: $gap}}
expect:
  - no_collision: ego
  - stops: {actor: ego, before: box}
