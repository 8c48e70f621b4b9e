# no_collision: ego collided with walker "child" at 49.0 km/h; expected no contact
name: crossing
map: {street: {length: 120 m}}
duration: 5 s
step: 0.1 s
params: {cruise: 50 km/h, gap: 30 m}
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    speed: $cruise
    agent: {type: basic, speed: $cruise, to: {road: 1, lane: -1, s: 110}}
  child: {blueprint: walker.pedestrian.0020, at: {road: 1, lane: -2, s: 55}}
events:
  - name: runs out
    when: distance(ego, child) < gap
    action: {walk: {actor: child, to: {road: 1, lane: 2, s: 55}, speed: 1.5 m/s}}
expect:
  - {no_collision: ego}
