name: With a cross factor of 0, nobody jaywalks
tags: [walkers]
map: town
duration: 2 min
traffic: {walkers: 100, cross_factor: 0}
expect:
  - crosses: {actor: all, only_at: crosswalk}
