# A hunt across a city: landmarks that wake as players walk by, and finds for each player alone.
# spawnworker simulate city-hunt.yaml --for 3h --script scripts/city-hunt.yaml
game: city-hunt
time_zone: Europe/Vienna

world:
  coordinates: geo
  types:
    sprite: {name: Street Sprite, kind: mob}
    gargoyle: {name: Gargoyle, kind: mob}
    acorn: {name: Acorn}
    stamp: {name: Landmark Stamp}
    golden-ticket: {name: Golden Ticket}
  scenes:
    vienna:
      area: {at: {lat: 48.2065, lon: 16.3700}, radius: 1500}
      # A real game has thousands, from GeoJSON or a spreadsheet, with places_from.
      places:
        cathedral: {tags: landmark, area: {at: {lat: 48.2085, lon: 16.3731}, radius: 40}}
        opera: {tags: landmark, area: {at: {lat: 48.2030, lon: 16.3691}, radius: 40}}
        town-hall: {tags: landmark, area: {at: {lat: 48.2108, lon: 16.3573}, radius: 60}}
        palace: {tags: landmark, area: {at: {lat: 48.2066, lon: 16.3655}, radius: 60}}
        city-park: {tags: park, area: {at: {lat: 48.2047, lon: 16.3803}, radius: 150}}
        rose-garden: {tags: park, area: {at: {lat: 48.2081, lon: 16.3613}, radius: 90}}

caps:
  tickets: {of: golden-ticket, in_game: {per_day: 10}}

spawners:
  landmarks:
    notes: Each landmark has its own stamp and timer, and costs nothing while nobody is near.
    scene: vienna
    for_each: {tagged: landmark}
    only_while: [{player_within: 200}]
    otherwise: despawn
    rules:
      - keep: 1
        respawn: 20m
        pick:
          - {type: stamp, weight: 94}
          - {type: gargoyle, weight: 5, cooldown: 3h}
          - {type: golden-ticket, weight: 1}

  parks:
    scene: vienna
    for_each: {tagged: park}
    only_while: [{player_within: 100}, {time_between: 06:00-22:00}]
    otherwise: despawn
    rules:
      - {type: acorn, keep: 8, respawn: 10m-15m, spacing: 15}

  sprites:
    notes: Each player's own, with timers that go on while they are logged out.
    scene: vienna
    for_each: player
    where: {near_players: 20-80}
    despawn_beyond: 150
    limits: {per_hour: 12}
    rules:
      - {type: sprite, keep: 3, respawn: 5m}
