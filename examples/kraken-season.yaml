# A live game: loot tables, pools of spots, a boss with helpers, crowds and calendar events.
game: kraken-season
time_zone: Australia/Sydney

world:
  types:
    kraken: {name: Kraken, kind: mob}
    tentacle: {name: Tentacle, kind: mob}
    shark: {name: Reef Shark, kind: mob}
    oyster: {name: Oyster}
    black-oyster: {name: Black Oyster}
    wreck: {name: Wreck, kind: structure}
    doubloon: {name: Doubloon}
    ruby: {name: Ruby}
    sextant: {name: Sextant}
    lantern: {name: Floating Lantern}
  scenes:
    reef:
      area: {at: [0, 0], radius: 800}

kits:
  captains-share:
    - {type: sextant}
    - {type: doubloon, count: 20-40}

spawners:
  kraken:
    scene: reef
    announce: 10m
    rules:
      - {type: kraken, keep: 1, respawn: 4h-5h, where: {at: [0, -600]}, props: {health: 90000}}

  tentacles:
    scene: reef
    only_while: [{alive: kraken}]
    otherwise: despawn
    rules:
      - {type: tentacle, keep: 8, respawn: 45s, spacing: 15, where: {at: [0, -600], radius: 30-60}}

  sharks:
    scene: reef
    crowd: {players: 10, floor: 30s}
    rules:
      - {type: shark, keep: 20, respawn: 4m, spacing: 80}

  oyster-beds:
    scene: reef
    rules:
      - keep: 3
        respawn: 15m-25m
        pick:
          - {type: oyster, weight: 19}
          - {type: black-oyster, weight: 1}
        where:
          spots:
            - {at: [-310, 120]}
            - {at: [-150, 480]}
            - {at: [60, 310]}
            - {at: [275, 555]}
            - {at: [430, 90]}
            - {at: [610, -220], radius: 20}

  wrecks:
    scene: reef
    when: {every: 30m}
    lifetime: 1h
    rules:
      - type: wreck
        contains:
          - count: 3
            pick:
              - {nothing: true, weight: 40}
              - {type: doubloon, count: 2-6, weight: 50}
              - weight: 10
                pick:
                  - {type: ruby, weight: 4}
                  - {kit: captains-share, weight: 1}

  lantern-nights:
    notes: Every Saturday evening of the summer, on the test servers first.
    scene: reef
    only_instances: [test-*]
    only_while:
      - during: {from: 2027-12-01, until: 2028-02-29}
      - during: {cron: "0 19 * * SAT", for: 4h}
    otherwise: despawn
    rules:
      - {type: lantern, keep: 60, respawn: 3m}
