name: With a cross factor of 1, some walkers jaywalk
tags: [walkers]
map: town
traffic: {walkers: 50, cross_factor: 1}
expect:
  - fails: {crosses: {actor: all, only_at: crosswalk}}
