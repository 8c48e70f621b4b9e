name: A crowd steps off only while the vehicles have red
tags: [walkers, lights]
map: {grid: {block_size: 60 m}}
duration: 2 min
traffic: {walkers: 80}
expect:
  - crosses: {actor: all, only_at: crosswalk, while_light: red}
