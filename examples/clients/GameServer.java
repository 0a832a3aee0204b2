// A game server on the JDK's own HTTP client. Needs Java 17, SPAWNWORKER_URL and SPAWNWORKER_TOKEN.
//
//     spawnworker apply meadow.yaml
//     java GameServer.java

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

public class GameServer {
    static final String INSTANCE =
            System.getenv("SPAWNWORKER_URL") + "/api/v1/games/meadow/instances/java";
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    static final Set<Integer> PASSING = Set.of(429, 502, 503, 504);

    static final Map<String, Json> objects = new LinkedHashMap<>();
    static String cursor;

    public static void main(String[] arguments) throws InterruptedException {
        call("PUT", "", "{}");
        takeSnapshot();

        String prey = objects.keySet().iterator().next();
        Json receipt = call("POST", "/reports", "{\"removed\": [\"" + prey + "\"]}");
        System.out.println("caught " + receipt.get("removed").items().get(0).text());

        // A real server follows the feed for as long as it runs.
        while (objects.containsKey(prey) || objects.size() < 3) {
            readFeed();
        }
        System.out.println(objects.size() + " rabbits again");
        call("DELETE", "", "");
    }

    static void takeSnapshot() throws InterruptedException {
        Json snapshot = call("GET", "/objects", "");
        objects.clear();
        snapshot.get("objects").items().forEach(GameServer::appear);
        cursor = snapshot.get("cursor").text();
    }

    static void readFeed() throws InterruptedException {
        try {
            String from = URLEncoder.encode(cursor, StandardCharsets.UTF_8);
            Json feed = call("GET", "/feed?wait=25&cursor=" + from, "");
            for (Json event : feed.get("events").items()) {
                switch (event.get("kind").text()) {
                    case "spawned" -> appear(event.get("object"));
                    case "removed" -> objects.remove(event.get("id").text());
                    default -> {}
                }
            }
            cursor = feed.get("cursor").text();
        } catch (StaleCursor stale) {
            takeSnapshot();
        }
    }

    static void appear(Json object) {
        objects.put(object.get("id").text(), object);
        System.out.println("spawned " + object.get("id").text() + " at " + object.get("at"));
    }

    /** Sends until the server answers. Every try has the same key, so the call counts once. */
    static Json call(String method, String path, String body) throws InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(INSTANCE + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .header("Authorization", "Bearer " + System.getenv("SPAWNWORKER_TOKEN"))
                .header("Content-Type", "application/json")
                .header("Idempotency-Key", UUID.randomUUID().toString())
                .timeout(Duration.ofSeconds(60))
                .build();
        for (long delay = 100; ; delay = Math.min(delay * 2, 5000)) {
            try {
                var response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
                int status = response.statusCode();
                if (status < 300) return Json.parse(status == 204 ? "{}" : response.body());
                if (status == 410) throw new StaleCursor();
                if (!PASSING.contains(status)) throw new IllegalStateException(response.body());
                Thread.sleep(1000 * response.headers().firstValueAsLong("Retry-After").orElse(0));
            } catch (IOException unreachable) {
                System.err.println("Trying again: " + unreachable);
            }
            Thread.sleep(delay);
        }
    }

    static class StaleCursor extends RuntimeException {}

    /** The JDK reads no JSON. Use your server's Gson or Jackson: this leaves escapes as they are. */
    record Json(Object value) {
        static final Pattern TOKEN = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\[\\]{}]|[\\w.+-]+");

        static Json parse(String text) {
            Deque<String> tokens = new ArrayDeque<>();
            TOKEN.matcher(text).results().forEach(token -> tokens.add(token.group()));
            return read(tokens);
        }

        static Json read(Deque<String> tokens) {
            String token = tokens.pop();
            if (token.equals("[")) {
                List<Json> items = new ArrayList<>();
                while (!tokens.peek().equals("]")) items.add(read(tokens));
                tokens.pop();
                return new Json(items);
            }
            if (token.equals("{")) {
                Map<String, Json> members = new LinkedHashMap<>();
                while (!tokens.peek().equals("}")) members.put(read(tokens).text(), read(tokens));
                tokens.pop();
                return new Json(members);
            }
            return new Json(token.replaceAll("^\"|\"$", ""));
        }

        Json get(String key) { return (Json) ((Map<?, ?>) value).get(key); }
        List<Json> items() { return ((List<?>) value).stream().map(Json.class::cast).toList(); }
        String text() { return (String) value; }
        @Override public String toString() { return value.toString(); }
    }
}
