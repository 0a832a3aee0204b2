# A game played on foot in a real city: schedules, limits, lifetimes and conditions.
game: harbour-hunt
time_zone: Europe/Lisbon

world:
  coordinates: geo
  facts: {regatta: false}
  types:
    shell: {name: Shell}
    bottle: {name: Message in a Bottle}
    map-piece: {name: Piece of the Map}
    flag: {name: Signal Flag}
    notice-board: {name: Notice Board, kind: structure, pickable: false, destroyable: false}
  scenes:
    waterfront:
      area:
        box: [{lat: 38.6940, lon: -9.2140}, {lat: 38.6975, lon: -9.2030}]
        except: [{at: {lat: 38.6945, lon: -9.2080}, radius: 60}]    # the marina
      places:
        monument: {area: {at: {lat: 38.6940, lon: -9.2057}, radius: 25}}
      initial:
        - {type: notice-board, where: {place: monument}}
    square:
      area: {at: {lat: 38.7075, lon: -9.1364}, radius: 80}

spawners:
  shells:
    notes: The everyday find. Quiet at night, so that nobody walks the quay in the dark.
    scene: waterfront
    when: {every: 4m-8m}
    rules:
      - {type: shell, count: 1-3}
    limits: {in_scene: 20, per_day: 250}
    lifetime: 45m-90m
    only_while:
      - time_between: 7am-9pm

  morning-bottle:
    scene: waterfront
    when: {daily: 07:30}
    rules:
      - type: bottle
        contains:
          - {type: map-piece}
    lifetime: 10h

  first-clue:
    scene: square
    when: {once_after: 15m}
    only_while:
      - players_at_least: 1
    otherwise: wait
    rules:
      - {type: map-piece, props: {clue: Follow the river west.}}

  regatta-flags:
    scene: square
    when: {fewer_than: 8}
    rules:
      - {type: flag, count: 4}
    limits: {per_hour: 40}
    only_while:
      - fact: regatta
