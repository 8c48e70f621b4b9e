name: A walker waits for the light, crosses at the crosswalk and arrives
tags: [walkers, lights]
map: town
lights: {"1023": green}
actors:
  ann:
    blueprint: walker.pedestrian.0020
    at: {road: 2, lane: -3, s: 12}
    agent: {type: walker, to: {road: 2, lane: 3, s: 12}}
events:
  - when: time > 20
    action: {set_light: {id: "1023", state: red}}
expect:
  - crosses: {actor: ann, only_at: crosswalk, while_light: red}
  - walker_events: {actor: ann, in_order: [stop_and_check, wait_for_light, enter_road, leave_road, arrive]}
  - arrives: {actor: ann, within: 45 s}
