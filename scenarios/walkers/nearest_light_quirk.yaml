name: With CARLA's nearest_light, a walker waits for a light on another road
tags: [walkers, lights, quirks]
map: town
duration: 20 s
lights: green
quirks: [nearest_light]
actors:
  ann:
    blueprint: walker.pedestrian.0020
    at: {road: 5, lane: -2, s: 200}
    agent: {type: walker, to: {road: 5, lane: 2, s: 200}}
expect:
  - walker_events: {actor: ann, in_order: [wait_for_light]}
  - fails: {arrives: ann}
