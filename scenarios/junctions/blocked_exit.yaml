name: Waits outside a junction that it could not leave
tags: [junctions]
map: town
lights: green
actors:
  ego:
    at: {road: 3, lane: -1, s: 40}
    agent: {type: autopilot, overtakes: false, to: {road: 4, lane: -1, s: 40}}
  queue:
    at: {road: 4, lane: -1, s: 4}
    agent: {type: autopilot, speed: 0 km/h}
events:
  - name: queue moves on
    when: time > 25
    action: {set_speed: {actor: queue, speed: 30 km/h}}
expect:
  - always: {value: not ego.in_junction, within: 25 s}
  - no_collision: ego
  - arrives: ego
