# An online role-playing game: territories, a timer for each death, day and night.
game: ember-marches
shards: 2

world:
  clock: {day_length: 2h, night: 21:00-05:00}
  types:
    jackal: {name: Ash Jackal, kind: mob, props: {level: 11}}
    salamander: {name: Salamander, kind: mob, props: {level: 14}}
    wisp: {name: Cinder Wisp, kind: mob, props: {level: 16}}
    sentry: {name: Sentry, kind: mob}
    smith: {name: Smith, kind: mob}
  scenes:
    badlands:
      no_spawn: [{box: [[2400, 0], [2600, 3000]]}]    # the road
    fort: {}

spawners:
  jackals:
    scene: badlands
    where:
      polygon: [[0, 0], [2400, 300], [2200, 1400], [1100, 1100], [900, 2800], [-200, 2500]]
      z: [100, 460]
      except: [{at: [500, 600], radius: 250}]         # the well
    rules:
      - {type: jackal, keep: 24, respawn: 45s-90s, heading: 0-359, props: {chase_range: 600}}

  vents:
    scene: badlands
    rules:
      - type: salamander
        keep: 6
        respawn: 2m
        where:
          one_of:
            - {at: [3200, 400], radius: 120}
            - {at: [3900, 1700], radius: 60-200}
      - {type: salamander, keep: 1, respawn: 5m, where: {at: [2680, 900, 210]}, scatter: 150}

  wisps:
    scene: badlands
    only_while: [{period: night}]
    otherwise: despawn
    rules:
      - {type: wisp, keep: 10, respawn: 1m, where: {box: [[2800, 2000], [4200, 3000]]}}

  garrison:
    scene: fort
    rules:
      - {type: sentry, keep: 1, respawn: 30s, where: {at: [-40, 200, 12]}, heading: 0}
      - {type: sentry, keep: 1, respawn: 30s, where: {at: [40, 200, 12]}, heading: 0}
      - {type: smith, keep: 1, respawn: 30s, where: {at: [130, -75, 10]}, heading: 270}
