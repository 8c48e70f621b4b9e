name: The basic agent waits for green, and arrives
tags: [carla_agents, lights]
map: {street: {length: 200 m, crosswalks: [100], lights: true}}
lights: red
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    agent: {type: basic, to: {road: 1, lane: -1, s: 150}}
events:
  - when: time > 25
    action: {set_light: {id: 10, state: green}}
expect:
  - stops: {actor: ego, before: red_light}
  - obeys_lights: ego
  - arrives: {actor: ego, radius: 3 m}
