# The game that the examples in this folder play.
game: meadow

world:
  types:
    rabbit: {kind: mob}
  scenes:
    field:
      area: {box: [[0, 0], [100, 100]]}

spawners:
  rabbits:
    scene: field
    rules:
      - {type: rabbit, keep: 3, respawn: 1s}
