# A Spawnworker game. Try it without any server:
#
#   spawnworker check FILE
#   spawnworker simulate FILE --for 24h
#
# For completion in your editor, run `spawnworker schema > game.schema.json`, and start this
# file with the comment "yaml-language-server: $schema=game.schema.json".

game: my-game
time_zone: UTC              # for daily schedules and limits; Europe/Vienna, for example

# The world says what can exist, and where.
world:
  facts: {storm: false}     # what your game server reports, with starting values
  types:
    coin: {name: Coin}
    chest: {name: Chest, kind: structure}
    wolf: {name: Wolf, kind: mob, props: {level: 3}}    # props reach your game untouched
  scenes:
    meadow:
      area: {at: [0, 0], radius: 100}                   # or a box, or a polygon

# Spawners say what appears, and when.
spawners:
  # `count` adds objects at each run. Limits and a lifetime keep them from piling up.
  coins:
    scene: meadow
    when: {every: 10m}
    rules:
      - {type: coin, count: 2-4}                        # a range is rolled each time
    limits: {in_scene: 12}
    lifetime: 30m-1h

  # `keep` holds a population. Each wolf that dies comes back after a delay of its own.
  wolves:
    scene: meadow
    rules:
      - {type: wolf, keep: 5, respawn: 1m-3m, where: {at: [0, 0], radius: 60-100}}

  # Conditions hold a run back. With `otherwise: wait`, it happens as soon as they are true.
  storm-chest:
    scene: meadow
    when: {every: 1h}
    only_while:
      - fact: storm
    otherwise: wait
    lifetime: 20m
    rules:
      - type: chest
        contains:
          - {type: coin, count: 10-20}
