using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Net.Http;
using System.Threading;
using System.Threading.Tasks;

namespace Spawnworker
{
    /// <summary>
    /// A live copy of one instance, and the way to report to it. It talks to the server in the
    /// background, through any outage. Objects change and callbacks run only inside Poll.
    /// </summary>
    public sealed class Mirror : IDisposable
    {
        readonly Wire wire;
        readonly Outbox outbox;
        readonly Dictionary<string, WorldObject> objects = new Dictionary<string, WorldObject>();
        readonly ConcurrentQueue<JsonObject> news = new ConcurrentQueue<JsonObject>();
        readonly SemaphoreSlim delivered = new SemaphoreSlim(0);
        static readonly JsonObject EndOfPage = new JsonObject();

        /// <exception cref="ArgumentException">A setting is missing or wrong.</exception>
        public Mirror(Settings settings)
        {
            var start = settings.Start?.ToString();
            wire = new Wire(settings);
            outbox = new Outbox(wire, settings.Instance);
            Task.Run(() => Run(start));
        }

        public event Action<Change> Changed;

        /// <summary>The live objects by id.</summary>
        public IReadOnlyDictionary<string, WorldObject> Objects => objects;

        /// <summary>Why the last request must be tried again, or null if it was answered.</summary>
        public string Outage => wire.Outage;

        /// <summary>The reports and calls whose answers Poll has not yet given. Dispose drops them.</summary>
        public int Pending => outbox.Pending;

        /// <summary>Queues a report, spelled as in the API. Any thread may call it.</summary>
        /// <exception cref="ArgumentException">JSON cannot hold one of its values.</exception>
        public void Report(JsonObject report, Action<Answer> done = null) => Post("reports", report, done);

        /// <summary>Queues a POST to a path below the instance, such as "events", in order with reports.</summary>
        public void Post(string path, JsonObject body, Action<Answer> done = null) => outbox.Put(path, body, done);

        /// <summary>
        /// Delivers what has arrived, up to `most` changes and as many answers, and never waits.
        /// If a callback throws, the rest stays for the next call.
        /// </summary>
        public void Poll(int most = 1000)
        {
            for (var left = most; left > 0 && outbox.CallBack(); left--) { }
            for (var left = most; left > 0 && news.TryDequeue(out var next); left--)
            {
                if (next == EndOfPage) delivered.Release();
                else if (Apply(next) is Change change) Changed?.Invoke(change);
            }
        }

        public void Dispose() => wire.Dispose();

        async Task Run(string start)
        {
            var started = start == null ? null : await Ask(HttpMethod.Put, "", start);
            var following = started == null || started.Ok ? Follow() : Fail(started);
            await Task.WhenAll(following, outbox.Run());
        }

        async Task Follow()
        {
            string cursor = null;
            for (var first = true; ; first = false)
            {
                var path = cursor == null ? "/objects" : $"/feed?wait=25&cursor={Uri.EscapeDataString(cursor)}";
                var answer = await Ask(HttpMethod.Get, path);
                if (answer.Ok && cursor != null) await Deliver(answer.Body.List("events").OfType<JsonObject>());
                else if (answer.Ok)
                {
                    outbox.RenewSoon();  // This may be a new instance, which knows of no players.
                    await CatchUp(answer.Body.List("objects"), "missed", new JsonObject { ["kind"] = "synced", ["first"] = first });
                }
                else if (answer.Status != 410)
                {
                    var stopped = new JsonObject { ["kind"] = "stopped" };
                    await (answer.Status == 404 && !first ? CatchUp(new List<object>(), "stopped", stopped) : Fail(answer));
                    return;
                }
                cursor = answer.Body.Text("cursor");
            }
        }

        async Task<Answer> Ask(HttpMethod method, string path, string body = null)
        {
            for (var tries = 3; ; tries++)
            {
                var answer = await wire.Ask(method, wire.Instance + path, body);
                if (answer.Status < 500) return answer;
                await wire.Pause(tries);
            }
        }

        Task Fail(Answer answer) => Deliver(new[] { new JsonObject(answer.Body) { ["kind"] = "failed" } });

        Task CatchUp(List<object> snapshot, string reason, JsonObject last) =>
            Deliver(Difference.Between(objects, snapshot, reason).Concat(new[] { last }));

        /// <summary>Waits for Poll. So news is bounded, and between pages the objects are safe to read.</summary>
        Task Deliver(IEnumerable<JsonObject> events)
        {
            foreach (var each in events.ToList()) news.Enqueue(each);
            news.Enqueue(EndOfPage);
            return delivered.WaitAsync(wire.Closing);
        }

        /// <summary>Null for a kind from a newer server.</summary>
        Change Apply(JsonObject told)
        {
            var change = new Change { Event = told };
            objects.TryGetValue(told.Text("id") ?? "", out var old);
            var whole = told.Object("object");
            switch (told.Text("kind"))
            {
                case "spawned": return Store(change, ChangeKind.Spawned, whole, null);
                case "moved": return Store(change, ChangeKind.Moved, Moved(old, told), old);
                case "updated":
                    return Store(change, ChangeKind.Updated, new JsonObject(old.Fields) { ["props"] = told.Get("props") }, old);
                case "removed":
                    objects.Remove(old.Id);
                    change.Kind = ChangeKind.Removed;
                    change.Object = old;
                    return change;
                case "given":
                    change.Kind = ChangeKind.Given;
                    change.Object = new WorldObject(whole);
                    return change;
                case "announced": change.Kind = ChangeKind.Announced; return change;
                case "synced": change.Kind = ChangeKind.Synced; return change;
                case "stopped": change.Kind = ChangeKind.Stopped; return change;
                case "failed": change.Kind = ChangeKind.Failed; return change;
                default: return null;
            }
        }

        Change Store(Change change, ChangeKind kind, JsonObject fields, WorldObject before)
        {
            change.Kind = kind;
            change.Before = before;
            change.Object = new WorldObject(fields);
            objects[change.Object.Id] = change.Object;
            return change;
        }

        static JsonObject Moved(WorldObject old, JsonObject told)
        {
            if (told.Object("object") is JsonObject whole) return new JsonObject(whole) { ["props"] = old.Props };
            var fields = new JsonObject(old.Fields);
            fields.Remove("slot");
            fields.Remove("z_range");
            foreach (var key in Difference.Position)
            {
                if (told.Get(key) == null) fields.Remove(key);
                else fields[key] = told[key];
            }
            return fields;
        }
    }
}
