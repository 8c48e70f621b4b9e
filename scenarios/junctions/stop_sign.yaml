name: Halts at a stop sign, then goes
tags: [junctions, signs, reported]
map: town
actors:
  ego:
    at: {road: 3, lane: 1, s: 80}
    agent: {type: autopilot, to: {road: 6, lane: -1, s: 30}}
expect:
  - stops: {actor: ego, before: stop_sign, gap: [0 m, 2 m]}
  - obeys_stop_signs: ego
  - not_blocked: {actor: ego, duration: 3 s}
  - arrives: {actor: ego, within: 30 s}
