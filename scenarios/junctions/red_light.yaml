name: Stops before the line at red, and goes on green
tags: [junctions, lights, reported]
map: {street: {length: 500 m, crosswalks: [300], lights: true, speed_limit: 90 km/h}}
duration: 90 s
lights: red
params:
  cruise: [30 km/h, 50 km/h, 70 km/h, 90 km/h]
actors:
  ego:
    at: {road: 1, lane: -1, s: 100}
    speed: $cruise
    agent: {type: autopilot, speed: $cruise, to: {road: 1, lane: -1, s: 400}}
events:
  - name: turns green
    when: time > 35
    action: {set_light: {id: 10, state: green}}
expect:
  - stops: {actor: ego, before: red_light, gap: [0.5 m, 2 m]}
  - obeys_lights: ego
  - arrives: ego
