# yaml-language-server: $schema=../roadtest.schema.json
name: Waits at a red light, then goes on
map: town # A built-in map. `roadtest map draw town -o town.svg` shows its roads and lights.
lights: {"1021": red}
actors:
  ego:
    at: {road: 1, lane: -1, s: 80}
    agent: {type: autopilot, speed: 40 km/h, to: {road: 2, lane: -1, s: 50}}
events:
  - when: time > 20
    action: {set_light: {id: "1021", state: green}}
expect:
  - stops: {actor: ego, before: red_light, gap: [0 m, 5 m]}
  - obeys_lights: ego
  - arrives: {actor: ego, within: 45 s}
