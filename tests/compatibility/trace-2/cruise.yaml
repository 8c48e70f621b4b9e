name: cruise
map: {street: {}}
duration: 1 s
step: 0.1 s
actors:
  ego: {at: {road: 1, lane: -1, s: 10}, speed: 10 m/s}
expect:
  - always: ego.speed < 11
