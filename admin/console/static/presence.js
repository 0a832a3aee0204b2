// Where players are, what they block, and which copies of spawners are awake. No feed carries these.

import { BackdropLayer } from "./backdrop-layer.js";
import { PlayerLayer } from "./player-layer.js";

const POLL_MS = 2000;

export function followPresence(map, url) {
  const areas = new BackdropLayer(map, "presence");
  const players = new PlayerLayer(map);

  function show(found) {
    players.show(found.players);
    areas.setEntries([...found.awake, ...found.blocked]);
    for (const count of document.querySelectorAll("[data-presence]")) {
      const number = { ...found.counts, undrawn: found.undrawn }[count.dataset.presence];
      count.textContent = number.toLocaleString();
      count.parentElement.hidden = !number;
    }
  }

  async function poll() {
    const began = performance.now();
    try {
      const response = !document.hidden && (await fetch(url));
      if (response.ok) show(await response.json());
    } catch {
      // It tries again. The page's live region fails too, and says why.
    }
    // A huge scene is asked less often, so that an open map never busies the server.
    setTimeout(poll, Math.max(POLL_MS, 5 * (performance.now() - began)));
  }

  poll();
  return { areas, players };
}
