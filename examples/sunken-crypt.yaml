# A dungeon: waves that follow each other, a boss earned by kills, and loot that stays scarce.
game: sunken-crypt
time_zone: Europe/London

world:
  types:
    skeleton: {name: Skeleton, kind: mob, tags: [hostile, undead]}
    ghoul: {name: Ghoul, kind: mob, tags: [hostile, undead]}
    crypt-rat: {name: Crypt rat, kind: mob, tags: hostile}
    rat-king: {name: Rat king, kind: mob, tags: hostile}
    lich: {name: The Lich, kind: mob, props: {level: 30}}
    reliquary: {name: Reliquary, kind: structure}
    silver: {name: Silver}
    runeblade: {name: Runeblade}
    crown: {name: Drowned crown}
  scenes:
    nave: {name: The nave, area: {box: [[0, 0], [60, 30]]}}
    pit: {name: The pit, area: {at: [30, 80], radius: 25}}

kits:
  bone-patrol: [{type: skeleton, count: 3}]
  ghoul-pair: [{type: ghoul, count: 2}]

caps:
  hostile: {of: {tagged: hostile}, in_scene: 30}
  blades: {of: runeblade, in_instance: 2}
  crowns: {of: crown, in_game: {per_day: 20}}

spawners:
  gate-guards:
    scene: nave
    rules: [{type: skeleton, keep: 4}]
  second-wave:
    scene: nave
    when: {cleared: gate-guards, after: 10s}
    announce: 5s
    rules: [{type: ghoul, count: 3, more: {per_player: 1, up_to: 8}}]
  reward:
    scene: nave
    when: {cleared: second-wave}
    rules:
      - type: reliquary
        where: {at: [55, 15]}
        contains:
          - {type: silver, count: 10-20}
          - pick: [{nothing: true, weight: 3}, {type: runeblade}]
  patrol:
    notes: One of the two groups at a time, back two to four minutes after its last death.
    scene: nave
    when: {cleared: patrol, after: 2m-4m}
    rules: [{pick: [{kit: bone-patrol, weight: 2}, {kit: ghoul-pair}]}]
  rats:
    scene: nave
    rules:
      - keep: 3
        respawn: 45s
        pick: [{type: crypt-rat, weight: 19}, {type: rat-king, cooldown: 1h}]

  arena:
    notes: Endless waves. Leaving the pit puts the wave away, and does not win it.
    scene: pit
    when: {cleared: arena, after: 15s}
    only_while: [{players_at_least: 1}]
    otherwise: despawn
    rules: [{type: skeleton, count: 2, more: {per_run: 2, per_player: 1, up_to: 24}}]
  lich:
    scene: pit
    when: {kills: 50, of: {tagged: undead}}
    rules:
      - {type: lich, keep: 1, lifetime: 10m, where: {at: [30, 80]}, contains: [{type: crown}]}
