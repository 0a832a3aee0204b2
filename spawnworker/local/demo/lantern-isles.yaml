# The game that `spawnworker up --demo` plays. Its timers are short, so that there is much to see.
game: lantern-isles
time_zone: Europe/Lisbon

world:
  clock: {day_length: 6m, night: 20:00-06:00}
  difficulties: [calm, rough]
  facts: {storm: false}
  types:
    crab: {name: Shore Crab, kind: mob}
    fox: {name: Island Fox, kind: mob, props: {level: 3}}
    moth: {name: Lantern Moth, kind: mob}
    kraken: {name: The Kraken, kind: mob, props: {health: 100}, on_spawn: [roar]}
    tentacle: {name: Tentacle, kind: mob}
    keeper: {name: Lighthouse Keeper, kind: mob}
    rat: {name: Cellar Rat, kind: mob}
    merchant: {name: Travelling Merchant, kind: mob}
    smuggler: {name: Smuggler, kind: mob}
    gull: {name: Greedy Gull, kind: mob}
    pearl: {name: Pearl}
    driftwood: {name: Driftwood}
    tin: {name: Tin Vein}
    amber: {name: Amber Vein}
    starstone: {name: Starstone Vein}
    chest: {name: Sea Chest, kind: structure}
    buoy: {name: Regatta Buoy, kind: structure}
    lantern: {name: Lantern, slots: [{id: fuel}]}
    oil: {name: Lamp Oil}
    biscuit: {name: Ship's Biscuit}
  scenes:
    island:
      name: Great Lantern
      area:
        polygon: [[60, 260], [170, 90], [420, 30], [720, 60], [930, 190], [970, 420], [840, 620],
                  [600, 690], [470, 590], [300, 670], [100, 530]]
        except: [{at: [600, 370], radius: 80}]    # the lake
      places:
        village: {area: {box: [[130, 270], [290, 420]]}}
        beach: {area: {box: [[300, 75], [720, 150]]}}
        west-camp: {tags: camp, area: {at: [170, 530], radius: 18}}
        north-camp: {tags: camp, area: {at: [690, 630], radius: 18}}
        east-camp: {tags: camp, area: {at: [915, 300], radius: 18}}
        south-camp: {tags: camp, area: {at: [240, 150], radius: 18}}
      initial:
        - {type: lantern, count: 4, where: {place: village}}
    reef:
      name: Kraken's Reef
      area: {at: [0, 0], radius: 200}
    lighthouse:
      name: The Lighthouse
      repopulate_every: 30s
      places:
        hall: {}
        kitchen: {}
        stairs: {}
        lamp-room: {flags: [no_roam]}
        cellar: {}
        cistern: {flags: [water]}
      paths:
        downstairs: [kitchen, cellar, cistern]

kits:
  lit-lantern:
    - type: lantern
      contains:
        - {type: oil, slot: {id: fuel}}

spawners:
  crabs:
    notes: The more players there are, the sooner they come back.
    scene: island
    crowd: {players: 4, floor: 4s}
    rules:
      - {type: crab, keep: 24, respawn: 10s-25s, where: {place: beach}}

  foxes:
    notes: Everywhere in the woods, but never in the lake.
    scene: island
    where:
      polygon: [[360, 230], [620, 190], [880, 260], [890, 460], [770, 590], [610, 600], [480, 500],
                [370, 520]]
      except: [{at: [600, 370], radius: 80}]
    rules:
      - {type: fox, keep: 30, respawn: 15s-30s, spacing: 30}

  moths:
    notes: They circle the lake at night, and are gone at dawn.
    scene: island
    only_while: [{period: night}]
    otherwise: despawn
    rules:
      - {type: moth, keep: 20, respawn: 10s, where: {at: [600, 370], radius: 85-115}}

  smugglers:
    notes: Each camp sleeps until a player walks up to it, and its timers run on meanwhile.
    scene: island
    for_each: {tagged: camp}
    only_while: [{player_within: 40}]
    otherwise: despawn
    rules:
      - {type: smuggler, keep: 4, respawn: 30s}

  gulls:
    notes: They land round the players, and fly off when left behind.
    scene: island
    where: {near_players: 15-35}
    despawn_beyond: 60
    limits: {per_player: 2}
    rules:
      - {type: gull, keep: 24, respawn: 10s}

  pearls:
    scene: island
    when: {every: 3s}
    lifetime: 20s-40s
    limits: {in_scene: 40}
    rules:
      - {type: pearl, count: 1-3}

  driftwood:
    notes: Nobody picks it up, so the limit holds it back.
    scene: island
    when: {every: 5s}
    limits: {in_scene: 8}
    rules:
      - {type: driftwood, count: 4, where: {place: beach}}

  ore:
    notes: Three of seven spots hold a vein, rolled from a table.
    scene: island
    rules:
      - keep: 3
        respawn: 10s-20s
        pick:
          - {type: tin, weight: 75}
          - {type: amber, weight: 20}
          - {type: starstone, weight: 5}
        where:
          spots: [{at: [150, 490]}, {at: [220, 560]}, {at: [310, 610]}, {at: [350, 550]},
                  {at: [190, 160]}, {at: [830, 170]}, {at: [920, 380]}]

  wreckage:
    notes: Only a storm washes chests ashore. The game reports the weather as a fact.
    scene: island
    when: {every: 10s}
    only_while: [{fact: storm}]
    lifetime: 1m
    rules:
      - type: chest
        where: {place: beach}
        contains:
          - {type: biscuit, count: 2-5}
          - pick: [{kit: lit-lantern, weight: 1}, {nothing: true, weight: 3}]

  market:
    notes: The merchants come only for a crowd.
    scene: island
    only_while: [{players_at_least: 20}]
    otherwise: despawn
    rules:
      - {type: merchant, keep: 3, respawn: 1m, where: {place: village}}

  regatta:
    scene: reef
    when: {cron: "0 20 * * SAT"}
    lifetime: 2h
    rules:
      - {type: buoy, count: 12, where: {origin: edge}}

  midwinter-lanterns:
    notes: Switched off until the festival's art is ready.
    scene: island
    enabled: false
    rules:
      - {kit: lit-lantern, count: 30, where: {place: village}}

  kraken:
    scene: reef
    announce: 15s
    rules:
      - {type: kraken, keep: 1, respawn: 45s-75s, where: {at: [0, 0]}}

  tentacles:
    notes: They come and go with the kraken.
    scene: reef
    only_while: [{alive: kraken}]
    otherwise: despawn
    rules:
      - {type: tentacle, keep: 8, respawn: 8s, spacing: 25, where: {at: [0, 0], radius: 50-110}}

  household:
    scene: lighthouse
    when: repopulate
    rules:
      - type: keeper
        keep: 2
        contains:
          - {kit: lit-lantern}
          - {type: biscuit, count: 2}
      - {type: rat, keep: 7, where: {path: downstairs}}

  welcome:
    scene: island
    when: {event: new_player}
    where: player
    rules:
      - {kit: lit-lantern}
      - {type: biscuit, count: 3, only_if: [{difficulty: calm}]}
