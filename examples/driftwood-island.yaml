# A survival island: loot in buildings, sleeping camps, a horde at night and a guarded crash site.
# spawnworker simulate driftwood-island.yaml --for 3h --script scripts/driftwood-island.yaml
game: driftwood-island

world:
  clock: {day_length: 2h, night: 21:00-05:00}
  types:
    beans: {name: Tin of Beans, tags: food}
    bandage: {name: Bandage}
    axe: {name: Axe, tags: weapon}
    shotgun: {name: Shotgun, tags: [weapon, firearm]}
    rifle: {name: Hunting Rifle, tags: [weapon, firearm]}
    crate: {name: Supply Crate, kind: structure}
    wreck: {name: Helicopter Wreck, kind: structure}
    bandit: {name: Bandit, kind: mob, tags: hostile}
    zombie: {name: Zombie, kind: mob, tags: hostile}
    soldier: {name: Infected Soldier, kind: mob, tags: hostile}
  scenes:
    island:
      area:
        polygon: [[0, 600], [500, 100], [1500, 0], [2000, 700], [1700, 1500], [600, 1600]]
        except: [{at: [1000, 800], radius: 120}]    # the lake
      # A real game takes these from its level editor, with places_from.
      places:
        farm-kitchen: {tags: [loot, house], area: {at: [420, 610, 1]}, weight: 3}
        farm-attic: {tags: [loot, house], area: {at: [424, 614, 6]}}
        farm-shed: {tags: [loot, house], area: {at: [452, 590, 0]}, heading: 90}
        shop-counter: {tags: [loot, house], area: {at: [1210, 330, 1]}, weight: 3}
        shop-cellar: {tags: [loot, house], area: {at: [1206, 336, -3]}}
        chapel-altar: {tags: [loot, house], area: {at: [1260, 300, 1]}}
        barracks-locker: {tags: [loot, military], area: {at: [1600, 1100, 1]}, props: {locked: true}}
        barracks-bunk: {tags: [loot, military], area: {at: [1612, 1104, 1]}}
        watchtower: {tags: [loot, military], area: {at: [1650, 1060, 12]}}
        quarry: {name: The Quarry, tags: camp, area: {at: [800, 300], radius: 25}}
        old-mill: {name: The Old Mill, tags: camp, area: {at: [700, 1250], radius: 25}}
        cove: {name: Smugglers' Cove, tags: camp, area: {at: [1800, 700], radius: 25}}
        north-field: {tags: clearing, area: {at: [1150, 1350], radius: 40}}
        airstrip: {tags: clearing, area: {box: [[1350, 650], [1550, 700]]}}

caps:
  hostiles: {of: {tagged: hostile}, in_scene: 70}
  firearms: {of: {tagged: firearm}, in_instance: 4}

spawners:
  house-loot:
    notes: Four of the six points hold something, and nothing appears under a player's eyes.
    scene: island
    where: {spots: {tagged: [loot, house]}}
    away_from_players: 25
    rules:
      - keep: 4
        respawn: 10m-20m
        pick:
          - {type: beans, weight: 60}
          - {type: bandage, weight: 30}
          - {type: axe, weight: 10}

  military-loot:
    scene: island
    where: {spots: {tagged: [loot, military]}}
    away_from_players: 25
    rules:
      - keep: 2
        respawn: 30m-45m
        pick:
          - {type: bandage, weight: 70}
          - {type: shotgun, weight: 25}
          - {type: rifle, weight: 5, cooldown: 2h}

  camps:
    notes: One copy for each camp. It sleeps until a player comes near, and its timers run on.
    scene: island
    for_each: {tagged: camp}
    only_while: [{player_within: 150, stay: 250}]
    otherwise: despawn
    rules:
      - {type: bandit, keep: 3, respawn: 15m, spacing: 5}

  horde:
    notes: It closes in on each player at night, and is left behind by those who run.
    scene: island
    where: {near_players: 40-120}
    despawn_beyond: 200
    only_while: [{period: night}]
    otherwise: despawn
    limits: {per_player: 6}
    rules:
      - {type: zombie, keep: 60, respawn: 2m}

  crash:
    scene: island
    when: {every: 50m-70m}
    lifetime: 30m
    announce: 2m
    away_from_players: 100
    rules:
      - type: wreck
        where: {spots: {tagged: clearing}}
        contains:
          - {type: crate, contains: [{type: bandage, count: 2-4}, {type: rifle}]}

  crash-guards:
    notes: They come and go with the wreck.
    scene: island
    only_while: [{alive: crash}]
    otherwise: despawn
    rules:
      - {type: soldier, keep: 5, respawn: 10m, where: {around: crash, radius: 5-20}}
