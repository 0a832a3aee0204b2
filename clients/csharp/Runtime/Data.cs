using System;
using System.Collections.Generic;
using System.Linq;

namespace Spawnworker
{
    /// <summary>One object in the world. A change replaces it, and leaves this one as it was.</summary>
    public sealed class WorldObject
    {
        internal WorldObject(JsonObject fields) { Fields = fields; }

        /// <summary>All of it, as the API spells it. Do not change it.</summary>
        public JsonObject Fields { get; }

        public string Id => Fields.Text("id");
        public string Type => Fields.Text("type");
        public string Scene => Fields.Text("scene");
        public string Place => Fields.Text("place");
        public string Parent => Fields.Text("parent");
        public string Owner => Fields.Text("owner");
        public JsonObject Props => Fields.Object("props");

        /// <summary>x, y and perhaps z; in a geo world, latitude and longitude; or empty.</summary>
        public double[] At
        {
            get
            {
                var geo = Fields.Object("at");
                var numbers = geo == null ? Fields.List("at") : new List<object> { geo["lat"], geo["lon"] };
                return numbers.Select(each => Convert.ToDouble(each)).ToArray();
            }
        }
    }

    public enum ChangeKind { Spawned, Removed, Moved, Updated, Given, Announced, Synced, Stopped, Failed }

    public sealed class Change
    {
        public ChangeKind Kind { get; internal set; }

        /// <summary>The feed's own event, or one made up from a snapshot.</summary>
        public JsonObject Event { get; internal set; }

        /// <summary>Null for Announced, Synced, Stopped and Failed.</summary>
        public WorldObject Object { get; internal set; }

        /// <summary>For Moved and Updated.</summary>
        public WorldObject Before { get; internal set; }
    }

    /// <summary>What the server said to a report or a call.</summary>
    public sealed class Answer
    {
        internal Answer(int status, JsonObject body)
        {
            Status = status;
            Body = body;
        }

        public int Status { get; }

        /// <summary>The answer itself, or the problem of a refusal.</summary>
        public JsonObject Body { get; }

        public bool Ok => Status >= 200 && Status < 300;

        /// <summary>Why it was refused, or null.</summary>
        public string Error => Ok ? null : Body.Text("detail");

        /// <summary>Whether this report was the one that removed the object.</summary>
        public bool Won(string id) => Body.List("removed").Contains(id);
    }

    public sealed class Settings
    {
        public string Url = Environment.GetEnvironmentVariable("SPAWNWORKER_URL");
        public string Token = Environment.GetEnvironmentVariable("SPAWNWORKER_TOKEN");
        public string Game;
        public string Instance;

        /// <summary>If set, the instance is started with these options, unless it runs already.</summary>
        public JsonObject Start;

        /// <summary>Replaces .NET's own way to send a request.</summary>
        public System.Net.Http.HttpMessageHandler Transport;
    }
}
