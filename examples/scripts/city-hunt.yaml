# Twenty people stroll through the centre. One sits at the opera, and logs out and in to get more.
- {wander: {scene: vienna, players: 20, speed: 1.4}}
- {after: 1m, every: 1m, remove: {share: 15%}}

# Leo's stamp and sprites keep their timers while he is away.
- after: 0s
  every: 4m
  positions: [{id: leo, scene: vienna, at: {lat: 48.2030, lon: 16.3691}}]
- {after: 2m, every: 4m, left: [leo]}

# The rose garden closes for an hour.
- after: 1h
  blocked: {vienna: {closed: {at: {lat: 48.2081, lon: 16.3613}, radius: 100}}}
- {after: 2h, blocked: {vienna: {closed: null}}}
