name: Brakes for a child who runs out
tags: [pedestrians]
map: {street: {length: 200 m}}
params:
  cruise: [20 km/h, 30 km/h, 40 km/h]
  gap: {min: 8 m, max: 40 m, default: 25 m}
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    agent: {type: autopilot, speed: $cruise, to: {road: 1, lane: -1, s: 120}}
  child:
    blueprint: walker.pedestrian.0020
    at: {road: 1, lane: -2, s: 70}
events:
  - name: runs out
    when: distance(ego, child) < gap
    action: {walk: {actor: child, to: {road: 1, lane: 2, s: 70}, speed: 2 m/s}}
expect:
  - always: {value: "clearance(ego, child)", above: 0.5 m}
  - arrives: ego
