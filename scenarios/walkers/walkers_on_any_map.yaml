name: Walkers spawn and cross on a map that nobody prepared for them
tags: [walkers]
map:
  street: {length: 90 m, radius: $radius, grade: 0.08, parking: true, crosswalks: [45], left_hand_traffic: $left_hand}
params:
  radius: [-30 m, 0 m, 60 m]
  left_hand: [false, true]
traffic: {walkers: 20}
expect:
  - crosses: {actor: all, only_at: crosswalk}
  - route: {actor: all, status: success}
