using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Net.Http;
using System.Threading;
using System.Threading.Tasks;

namespace Spawnworker
{
    /// <summary>Reports and calls that wait to be sent: in order, and never to count twice.</summary>
    sealed class Outbox
    {
        const int MostTogether = 100;
        static readonly TimeSpan RenewPlayersAfter = TimeSpan.FromMinutes(1);

        sealed class Letter
        {
            public readonly string Key = Wire.NewKey();
            public string Path;
            public JsonObject Body;
            public Action<Answer> Done;

            /// <summary>Removals and positions may overtake each other in a retry. Nothing else may.</summary>
            public bool MayShare => Path == "reports"
                && Body.Keys.All(key => key == "removed" || key == "positions" || key == "by")
                && Body.List("removed").Count + Body.List("positions").Count <= MostTogether;
        }

        readonly Wire wire;
        readonly string instance;
        readonly ConcurrentQueue<Letter> letters = new ConcurrentQueue<Letter>();
        readonly ConcurrentQueue<Action> answered = new ConcurrentQueue<Action>();
        readonly SemaphoreSlim bell = new SemaphoreSlim(0);
        readonly JsonObject players = new JsonObject();
        int pending, renewSoon;

        public Outbox(Wire wire, string instance)
        {
            this.wire = wire;
            this.instance = instance;
        }

        public int Pending => Volatile.Read(ref pending);

        public void Put(string path, JsonObject body, Action<Answer> done)
        {
            var copy = (JsonObject)Json.Read(Json.Write(body ?? new JsonObject()));
            Interlocked.Increment(ref pending);
            letters.Enqueue(new Letter { Path = path, Body = copy, Done = done });
            bell.Release();
        }

        public void RenewSoon()
        {
            Volatile.Write(ref renewSoon, 1);
            bell.Release();
        }

        /// <summary>Makes one callback, if one is due.</summary>
        public bool CallBack()
        {
            if (!answered.TryDequeue(out var callback)) return false;
            Interlocked.Decrement(ref pending);
            callback();
            return true;
        }

        public async Task Run()
        {
            var sinceRenewal = Stopwatch.StartNew();
            while (true)
            {
                await bell.WaitAsync(TimeSpan.FromSeconds(1), wire.Closing);
                if (Interlocked.Exchange(ref renewSoon, 0) == 1 || sinceRenewal.Elapsed > RenewPlayersAfter)
                {
                    sinceRenewal.Restart();
                    if (players.Count > 0) await Post("reports", new JsonObject { ["players"] = players });
                }
                Letter first;
                if (!letters.TryDequeue(out first)) continue;
                if (first.MayShare) await SendTogether(first);
                else Settle(first, await Post(first.Path, first.Body));
            }
        }

        Task<Answer> Post(string path, JsonObject body) =>
            wire.Ask(HttpMethod.Post, $"{wire.Instance}/{path}", body.ToString());

        async Task SendTogether(Letter first)
        {
            var unanswered = new List<Letter> { first };
            Letter next;
            while (unanswered.Count < MostTogether && letters.TryPeek(out next) && next.MayShare)
                if (letters.TryDequeue(out next)) unanswered.Add(next);
            for (var tries = 0; unanswered.Count > 0; tries++)
            {
                if (tries > 0) await wire.Pause(tries + 3);
                var reports = unanswered.Select(each =>
                    new JsonObject { ["instance"] = instance, ["key"] = each.Key, ["report"] = each.Body });
                var whole = await wire.Ask(HttpMethod.Post, "/reports", new JsonObject { ["reports"] = reports }.ToString());
                var results = whole.Body.List("results");
                var again = new List<Letter>();
                for (var index = 0; index < unanswered.Count; index++)
                {
                    var own = whole.Ok ? Outcome(results.ElementAtOrDefault(index) as JsonObject) : whole;
                    if (own == null || Wire.IsOutage(own.Status)) again.Add(unanswered[index]);
                    else Settle(unanswered[index], own);
                }
                unanswered = again;
            }
        }

        static Answer Outcome(JsonObject result)
        {
            if (result?.Object("receipt") is JsonObject receipt) return new Answer(200, receipt);
            var problem = result?.Object("problem");
            return problem == null ? null : new Answer(Convert.ToInt32(problem.Get("status")), problem);
        }

        void Settle(Letter letter, Answer answer)
        {
            if (answer.Ok && letter.Path == "reports" && letter.Body.Object("players") is JsonObject counts)
                foreach (var scene in counts)
                {
                    if (0L.Equals(scene.Value)) players.Remove(scene.Key);
                    else players[scene.Key] = scene.Value;
                }
            answered.Enqueue(() => letter.Done?.Invoke(answer));
        }
    }
}
