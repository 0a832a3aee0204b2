// The C# client, as a game's main loop uses it. players.py describes what it reads and prints.
using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Threading;
using Spawnworker;

static class Driver
{
    static readonly TextWriter Output = TextWriter.Synchronized(new StreamWriter(Console.OpenStandardOutput()));
    static volatile bool over, dump;

    static void Main(string[] arguments)
    {
        var commas = (CultureInfo)CultureInfo.InvariantCulture.Clone();  // as on a German machine
        commas.NumberFormat.NumberDecimalSeparator = ",";
        CultureInfo.DefaultThreadCurrentCulture = commas;
        var settings = new Settings { Url = arguments[0], Token = arguments[1], Game = arguments[2], Instance = arguments[3] };
        if (arguments.Length > 4) settings.Start = (JsonObject)Json.Read(arguments[4]);
        using (var mirror = new Mirror(settings))
        {
            mirror.Changed += change => Output.WriteLine(
                new JsonObject { ["change"] = change.Kind.ToString().ToLowerInvariant(), ["id"] = change.Object?.Id });
            new Thread(() => TakeOrders(mirror)).Start();
            var longest = 0.0;
            while (!over)
            {
                var clock = Stopwatch.StartNew();
                mirror.Poll();
                longest = Math.Max(longest, clock.Elapsed.TotalSeconds);
                if (dump)
                {
                    dump = false;
                    var objects = mirror.Objects.ToDictionary(each => each.Key, each => each.Value.Fields);
                    Output.WriteLine(new JsonObject { ["objects"] = objects, ["longest_poll"] = longest });
                }
                Output.Flush();
                Thread.Sleep(10);
            }
        }
    }

    static void TakeOrders(Mirror mirror)
    {
        for (string line; (line = Console.ReadLine()) != null;)
        {
            var order = (JsonObject)Json.Read(line);
            Action<int, JsonObject> tell = (status, body) =>
                Output.WriteLine(new JsonObject { ["tag"] = order["tag"], ["status"] = status, ["body"] = body });
            if (order.ContainsKey("nan")) order.Object("body").Object("facts")["heat"] = float.NaN;
            try
            {
                if (order.ContainsKey("dump")) dump = true;
                else mirror.Post(order.Text("path"), order.Object("body"), answer => tell(answer.Status, answer.Body));
            }
            catch (ArgumentException)
            {
                tell(400, null);
            }
        }
        over = true;
    }
}
