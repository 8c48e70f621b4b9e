name: Brakes for a slower car that cuts in
tags: [highway, following]
map: {highway: {lanes: 2}}
duration: 25 s
params:
  gap: {min: 5 m, max: 40 m, default: 20 m}
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    speed: 100 km/h
    agent: {type: autopilot, speed: 100 km/h, overtakes: false}
  other:
    blueprint: vehicle.audi.tt
    at: {ahead_of: ego, by: 60 m, lane: -2}
    speed: 75 km/h
    agent: {type: autopilot, speed: 75 km/h, ignore_vehicles: true}
events:
  - name: cuts in
    when: clearance(ego, other) < gap
    action: {change_lane: {actor: other, direction: left, duration: 2 s}}
expect:
  - no_collision: ego
  - eventually: other.lane == ego.lane and other.s > ego.s
  - always: {value: "ttc(ego, other)", above: 1.5 s}
