name: Stops behind a lead car that brakes hard
tags: [following]
map: {street: {length: 600 m, speed_limit: 80 km/h}}
duration: 25 s
params:
  cruise: [30 km/h, 50 km/h, 80 km/h]
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    speed: $cruise
    agent: {type: autopilot, speed: $cruise, overtakes: false}
  lead:
    at: {ahead_of: ego, by: 35 m}
    speed: $cruise
    agent: {type: autopilot, speed: $cruise}
events:
  - name: lead brakes
    when: time > 10
    action: {set_control: {actor: lead, brake: 1}}
expect:
  - no_collision: ego
  - stops: {actor: ego, before: lead, gap: [1 m, 5 m]}
