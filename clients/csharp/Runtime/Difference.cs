using System.Collections.Generic;
using System.Linq;

namespace Spawnworker
{
    /// <summary>The events that lead from the objects that a mirror holds to those of a snapshot.</summary>
    static class Difference
    {
        public static readonly string[] Position = { "scene", "place", "at", "parent" };

        // A game may use an id of its own again, in a new instance.
        static readonly string[] Identity = { "type", "spawned_at" };

        /// <summary>Parents appear before their contents, and go after them.</summary>
        public static IEnumerable<JsonObject> Between(
            IReadOnlyDictionary<string, WorldObject> held, List<object> snapshot, string reason)
        {
            var fresh = new HashSet<string>();
            foreach (var fields in snapshot.OfType<JsonObject>())
            {
                var id = fields.Text("id");
                fresh.Add(id);
                WorldObject old;
                if (held.TryGetValue(id, out old) && Differ(old, fields, Identity))
                {
                    yield return Removal(id, reason);
                    old = null;
                }
                if (old == null)
                {
                    yield return new JsonObject { ["kind"] = "spawned", ["object"] = fields };
                    continue;
                }
                if (Differ(old, fields, Position))
                    yield return new JsonObject { ["kind"] = "moved", ["id"] = id, ["object"] = fields };
                if (Differ(old, fields, "props"))
                    yield return new JsonObject { ["kind"] = "updated", ["id"] = id, ["props"] = fields.Get("props") };
            }
            var gone = held.Values.Where(each => !fresh.Contains(each.Id));
            foreach (var each in gone.OrderByDescending(each => Depth(each, held)))
                yield return Removal(each.Id, reason);
        }

        static JsonObject Removal(string id, string reason) =>
            new JsonObject { ["kind"] = "removed", ["id"] = id, ["reason"] = reason };

        static bool Differ(WorldObject old, JsonObject fields, params string[] keys) =>
            keys.Any(key => Json.Write(old.Fields.Get(key)) != Json.Write(fields.Get(key)));

        static int Depth(WorldObject inner, IReadOnlyDictionary<string, WorldObject> held)
        {
            var depth = 0;
            while (depth < held.Count && inner.Parent != null && held.TryGetValue(inner.Parent, out inner)) depth++;
            return depth;
        }
    }
}
