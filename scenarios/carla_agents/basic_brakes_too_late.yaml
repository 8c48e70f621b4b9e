name: "Known fault: at speed, the basic agent sees a red light too late"
description: The basic agent looks 5 m and one second ahead, which is less than it needs to stop.
tags: [carla_agents, known_fault]
map: {street: {length: 500 m, crosswalks: [300], lights: true, speed_limit: 90 km/h}}
duration: 20 s
lights: red
actors:
  ego:
    at: {road: 1, lane: -1, s: 100}
    speed: 80 km/h
    agent: {type: basic, speed: 80 km/h}
expect:
  - fails: {obeys_lights: ego}
