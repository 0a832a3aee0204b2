# A survival game: kits, slots, difficulty, and gifts for players who join.
game: ice-station

world:
  difficulties: [relaxed, standard, brutal]
  types:
    pod: {name: Supply Pod, kind: structure, slots: [{}, {}, {}, {class: tank}]}
    beacon: {name: Beacon, kind: structure}
    torch: {name: Torch, slots: [{id: power, class: cell}]}
    cell: {name: Power Cell, slot_class: cell}
    oxygen: {name: Oxygen Tank, slot_class: tank}
    ration: {name: Ration}
    parka: {name: Parka}
  scenes:
    glacier:
      area: {at: [0, 0], radius: 15}

kits:
  working-torch:
    - type: torch
      contains:
        - {type: cell, slot: {id: power}, props: {charge: 1.0}}
  pod-stock:
    - {type: oxygen, slot: {class: tank}}
    - {kit: working-torch}
    - {type: ration, count: 2}
    - {type: ration, count: 2, only_if: [{difficulty: relaxed}]}    # no slot is left: they lie loose

spawners:
  landing-site:
    scene: glacier
    rules:
      - {type: beacon, where: {origin: centre}}
      - {type: pod, where: {origin: inside}, props: {colour: orange}, contains: [{kit: pod-stock}]}
      - type: pod
        where: {origin: edge}
        only_if: [{difficulty: {below: brutal}}]
        contains: [{kit: pod-stock}]

  arrival:
    scene: glacier
    when: {event: new_player}
    where: player
    rules:
      - {kit: working-torch}
      - {type: parka, slot: {id: suit}, only_if: [{not: {species: android}}]}
      - {type: cell, count: 2, only_if: [{species: android}]}
