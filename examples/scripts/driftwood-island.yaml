# Five survivors wander and loot. One builds a base, and one tries to farm a camp by stepping away.
- {wander: {scene: island, players: 5, speed: 4}}
- {after: 1m, every: 1m, remove: {spawner: horde, share: 20%}}
- {after: 5m, every: 5m, remove: {spawner: house-loot, count: 1}}
- {after: 20m, every: 20m, remove: {spawner: military-loot, count: 1}}

# Nothing spawns at the farm while the base stands.
- {after: 30m, blocked: {island: {farm-base: {at: [430, 605], radius: 60}}}}
- {after: 2h30m, blocked: {island: {farm-base: null}}}

# Mara clears the camps and runs off every two minutes. The bandits still take 15 minutes to return.
- {after: 1h, every: 2m, until: 2h, positions: [{id: mara, scene: island, at: [800, 300]}]}
- {after: 1h30s, every: 2m, until: 2h, remove: {spawner: camps}}
- {after: 1h1m, every: 2m, until: 2h, positions: [{id: mara, scene: island, at: [300, 700]}]}
- {after: 2h, left: [mara]}
