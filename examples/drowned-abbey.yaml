# A text adventure of rooms: populations that are topped up, paths, inventories and facts.
game: drowned-abbey

world:
  facts: {tide: low, bells_rung: 0}
  types:
    monk: {name: a hooded monk, kind: mob, on_spawn: [wield staff, emote bows.]}
    crab: {name: a blue crab, kind: mob}
    abbot: {name: the pale abbot, kind: mob}
    staff: {name: an ash staff}
    bread: {name: a heel of bread}
    candle: {name: a tallow candle}
  scenes:
    abbey:
      repopulate_every: 10m
      places:
        porch: {}
        nave: {}
        cloister: {}
        scriptorium: {flags: [no_roam]}
        sanctum: {flags: [no_load]}
        crypt: {flags: [water]}
        slipway: {flags: [water]}
      paths:
        shallows: [slipway, crypt, porch]

spawners:
  brothers:
    scene: abbey
    when: repopulate
    rules:
      - type: monk
        keep: 3
        contains:
          - {type: staff}
          - {type: bread, count: 0-2}
      - {type: candle, keep: 5}

  crabs:
    scene: abbey
    when: {every: 2m}
    only_while: ["not fact_check tide high"]
    rules:
      - {type: crab, keep: 6, where: {path: shallows}}

  abbot:
    notes: Appears once the bells have been rung three times, and only while the gate is open.
    scene: abbey
    only_while:
      - fact_above bells_rung 2 and (fact_check tide high or fact_check tide rising)
      - {scene_fact: gate, is: open}
    rules:
      - {type: abbot, keep: 1, where: {place: sanctum}}
