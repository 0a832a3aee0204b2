using System;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Spawnworker
{
    /// <summary>Requests to one game, tried again until Spawnworker itself has answered.</summary>
    sealed class Wire : IDisposable
    {
        const double FirstPause = 0.1, LongestPause = 5;

        readonly HttpClient http;
        readonly string game;
        readonly CancellationTokenSource closing = new CancellationTokenSource();
        volatile string outage;

        public Wire(Settings settings)
        {
            foreach (var each in new[] { settings.Url, settings.Token, settings.Game, settings.Instance })
                if (string.IsNullOrWhiteSpace(each))
                    throw new ArgumentException("Url, Token, Game and Instance must all be set.");
            if (!Uri.TryCreate(settings.Url, UriKind.Absolute, out var url) || !url.Scheme.StartsWith("http"))
                throw new ArgumentException("Url must look like http://HOST:PORT or https://HOST.");
            game = $"{settings.Url.TrimEnd('/')}/api/v1/games/{Uri.EscapeDataString(settings.Game)}";
            Instance = $"/instances/{Uri.EscapeDataString(settings.Instance)}";
            var transport = settings.Transport ?? new HttpClientHandler { AllowAutoRedirect = false };
            http = new HttpClient(transport, settings.Transport == null) { Timeout = TimeSpan.FromSeconds(60) };
            http.DefaultRequestHeaders.Authorization = new AuthenticationHeaderValue("Bearer", settings.Token.Trim());
            http.DefaultRequestHeaders.ExpectContinue = false;
#if !NET5_0_OR_GREATER
            // Mono allows two connections to a host, and each mirror holds one in a long poll.
            System.Net.ServicePointManager.FindServicePoint(url).ConnectionLimit = 10000;
#endif
        }

        /// <summary>The instance's path below the game's.</summary>
        public string Instance { get; }

        public string Outage => outage;

        public CancellationToken Closing => closing.Token;

        public static string NewKey() => Guid.NewGuid().ToString("N");

        /// <summary>Whether the same request may get another answer.</summary>
        public static bool IsOutage(int status) => status == 429 || status >= 502;

        public async Task<Answer> Ask(HttpMethod method, string path, string body = null)
        {
            var key = method == HttpMethod.Post ? NewKey() : null;
            for (var tries = 0; ; tries++)
            {
                var askedFor = TimeSpan.Zero;
                try
                {
                    using (var request = new HttpRequestMessage(method, game + path))
                    {
                        if (key != null) request.Headers.Add("Idempotency-Key", key);
                        if (body != null) request.Content = new StringContent(body, Encoding.UTF8, "application/json");
                        using (var response = await http.SendAsync(request, Closing))
                        {
                            var status = (int)response.StatusCode;
                            askedFor = response.Headers.RetryAfter?.Delta ?? TimeSpan.Zero;
                            var text = Encoding.UTF8.GetString(await response.Content.ReadAsByteArrayAsync());
                            var answer = new Answer(status, IsOutage(status) ? null : Readable(text));
                            // A proxy's 404 has no code, and does not mean that the instance has stopped.
                            if (answer.Body != null && (answer.Ok || answer.Body.ContainsKey("code")))
                            {
                                outage = null;
                                return answer;
                            }
                            outage = $"The server answered {status}.";
                        }
                    }
                }
                catch (Exception error) when (!Closing.IsCancellationRequested)
                {
                    outage = error.GetBaseException().Message;  // Each runtime has errors of its own.
                }
                await Task.Delay(askedFor, Closing);
                await Pause(tries);
            }
        }

        /// <summary>Longer after each try. The jitter keeps a fleet from coming back all at once.</summary>
        public Task Pause(int tries)
        {
            var ceiling = Math.Min(LongestPause, FirstPause * Math.Pow(2, tries));
            var share = 0.5 + new Random(Guid.NewGuid().GetHashCode()).NextDouble() / 2;
            return Task.Delay(TimeSpan.FromSeconds(ceiling * share), Closing);
        }

        public void Dispose()
        {
            closing.Cancel();
            http.Dispose();
        }

        static JsonObject Readable(string text)
        {
            try { return Json.Read(text) as JsonObject; }
            catch (FormatException) { return null; }
        }
    }
}
