name: "Known fault: CARLA's agents drive through stop signs"
tags: [carla_agents, known_fault]
map: town
params:
  driver: [basic, behavior, constant_velocity]
actors:
  ego:
    at: {road: 3, lane: 1, s: 60}
    agent: {type: $driver, speed: 20 km/h, to: {road: 6, lane: -1, s: 30}}
expect:
  - fails: {obeys_stop_signs: ego}
