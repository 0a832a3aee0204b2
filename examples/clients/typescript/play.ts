// A short game through a client that is generated from the server's OpenAPI document.
//
//     spawnworker apply ../meadow.yaml
//     npm install && npm run generate && npm run play

import createClient from "openapi-fetch";
import type { paths } from "./api.js";

const api = createClient<paths>({
  baseUrl: process.env.SPAWNWORKER_URL,
  headers: { Authorization: `Bearer ${process.env.SPAWNWORKER_TOKEN}` },
});
const INSTANCE = "/api/v1/games/{game}/instances/{instance}";
const path = { game: "meadow", instance: "typescript" };

async function answer<Data>(call: Promise<{ data?: Data; error?: unknown }>): Promise<Data> {
  const { data, error } = await call;
  if (error !== undefined) throw new Error(JSON.stringify(error));
  return data!;
}

await answer(api.PUT(INSTANCE, { params: { path }, body: { players: { field: 1 } } }));

const snapshot = await answer(api.GET(`${INSTANCE}/objects`, { params: { path } }));
const objects = new Map(snapshot.objects.map((object) => [object.id, object]));
console.log(`${objects.size} rabbits`);

const prey = snapshot.objects[0].id;
const receipt = await answer(
  api.POST(`${INSTANCE}/reports`, {
    params: { path, header: { "Idempotency-Key": crypto.randomUUID() } },
    body: { removed: [prey], by: "the fox" },
  }),
);
console.log(`caught ${receipt.removed}`);

// A real server follows the feed for as long as it runs.
let cursor = snapshot.cursor;
while (objects.has(prey) || objects.size < 3) {
  const feed = await answer(
    api.GET(`${INSTANCE}/feed`, { params: { path, query: { cursor, wait: 25 } } }),
  );
  for (const event of feed.events) {
    if (event.kind === "spawned") objects.set(event.object.id, event.object);
    if (event.kind === "removed") objects.delete(event.id);
  }
  cursor = feed.cursor;
}
console.log(`${objects.size} rabbits again`);

const { spawners } = await answer(api.GET(`${INSTANCE}/spawners`, { params: { path } }));
for (const { name, why } of spawners) console.log(`${name}: ${why.code}`);

await answer(api.DELETE(INSTANCE, { params: { path } }));
