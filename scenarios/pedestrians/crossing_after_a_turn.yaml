name: Yields to a walker on the street that it turns into
tags: [pedestrians, junctions]
map: town
lights: green
actors:
  ego:
    at: {road: 1, lane: -2, s: 110}
    speed: 30 km/h
    agent: {type: autopilot, to: {road: 4, lane: -1, s: 50}}
  walker:
    blueprint: walker.pedestrian.0020
    at: {road: 4, lane: -2, s: 2}
events:
  - name: steps off
    when: distance(ego, walker) < 20
    action: {walk: {actor: walker, to: {road: 4, lane: 2, s: 2}, speed: 1.2 m/s}}
expect:
  - always: {value: "clearance(ego, walker)", above: 1 m}
  - arrives: ego
