name: Euro NCAP CCRb
description: Car-to-car rear, braking. The origins are a car's length further apart than the 12 m or 40 m of the test.
tags: [euro_ncap]
map: {street: {length: 300 m}}
duration: 25 s
params:
  apart: [16.9 m, 44.9 m]
  braking: [2 m/s2, 6 m/s2]
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    speed: 50 km/h
    agent: {type: autopilot, overtakes: false}
  target:
    at: {ahead_of: ego, by: $apart}
    speed: 50 km/h
events:
  - name: target brakes
    when: time >= 0
    action: {set_speed: {actor: target, speed: 0, rate: $braking}}
expect:
  - no_collision: ego
  - stops: {actor: ego, before: target, gap: [0.5 m, 5 m]}
