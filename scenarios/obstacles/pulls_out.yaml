name: Brakes for a car that pulls out from the kerb
tags: [obstacles]
map: {street: {length: 400 m, parking: true}}
duration: 25 s
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    speed: 50 km/h
    agent: autopilot
  other:
    at: {road: 1, lane: -2, s: 120}
    agent: {type: autopilot, speed: 0 km/h, ignore_vehicles: true}
events:
  - name: pulls out
    when: distance(ego, other) < 45
    action: {set_speed: {actor: other, speed: 30 km/h}}
expect:
  - no_collision: ego
  - eventually: other.lane == -1 and other.s > ego.s
