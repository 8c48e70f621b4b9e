name: "Known fault: the basic agent hits a car whose centre is outside its lane"
tags: [carla_agents, known_fault]
map: {street: {length: 200 m, lanes: 2}}
duration: 20 s
actors:
  ego:
    at: {road: 1, lane: -1, s: 10}
    agent: {type: basic}
  askew:
    at: {road: 1, lane: -1, s: 60, offset: 2.2 m, yaw: 60}
expect:
  - fails: {no_collision: ego}
