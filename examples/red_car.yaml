name: Stops for a red car that its camera sees
map: {street: {length: 200 m}}
duration: 8 s
params:
  fog: {min: 0, max: 100, default: 0}
weather: {fog_density: $fog}
actors:
  ego:
    at: {road: 1, lane: -1, s: 20}
    speed: 60 km/h
    agent: {type: process, command: [python3, camera_braking.py], speed: 60 km/h}
    sensors:
      front: {type: rgb, at: [2.5 m, 0, 1.4 m], width: 160, height: 90, fov: 40}
  stalled: {at: {ahead_of: ego, gap: 60 m}, colour: [200, 20, 20]}
end_when: ego.speed < 0.1
expect:
  - no_collision: ego
  - eventually: {value: ego.speed, below: 0.1 m/s}
