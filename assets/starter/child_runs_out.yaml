# yaml-language-server: $schema=../roadtest.schema.json
# `roadtest fuzz scenario scenarios/child_runs_out.yaml` looks for a gap that is too short.
name: Brakes for a child who runs out
map: {street: {length: 200 m}}
params:
  cruise: [20 km/h, 30 km/h] # A list makes one case for each value.
  gap: {min: 8 m, max: 40 m, default: 16 m} # `run` takes the default.
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    agent: {type: autopilot, speed: $cruise, to: {road: 1, lane: -1, s: 120}}
  child:
    blueprint: walker.pedestrian.0020
    at: {ahead_of: ego, by: 60 m, lane: -2}
events:
  - when: distance(ego, child) < gap
    action: {walk: {actor: child, to: {road: 1, lane: 2, s: 70}, speed: 2 m/s}}
expect:
  - no_collision: ego
  - arrives: ego
