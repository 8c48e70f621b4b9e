name: Cars touch nobody in a busy town with jaywalkers
tags: [walkers, autopilot, traffic]
map: town
duration: 2 min
traffic: {vehicles: 20, walkers: 100, cross_factor: 0.1}
expect:
  - no_collision: all
  - crosses: all
