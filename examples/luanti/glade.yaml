# The game that the Luanti mod plays. A point is Luanti's x and z, and the mod finds the height.
game: glade

world:
  types:
    boar: {kind: mob, props: {health: 10, texture: default_dirt.png}}
    wisp: {kind: mob, props: {health: 1, texture: default_mese_block.png}}
  scenes:
    overworld:
      area: {box: [[-1000, -1000], [1000, 1000]]}

spawners:
  boars:
    scene: overworld
    where: {box: [[-14, -14], [14, 14]]}
    rules:
      - {type: boar, keep: 5, respawn: 30s}

  # It sleeps until a player comes near.
  shrine:
    scene: overworld
    where: {at: [-300, 0], radius: 6}
    only_while: [{player_within: 30}]
    otherwise: despawn
    rules:
      - {type: wisp, keep: 2, respawn: 5m}
