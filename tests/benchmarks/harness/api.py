"""The product's HTTP API, as a game server calls it."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import httpx
import msgspec

from tests.benchmarks.harness.checks import WorkNotDone


class Api:
    def __init__(self, url, token=None):
        self.url, self.token = url, token
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx.Client(base_url=url, headers=self.headers, timeout=300, trust_env=False)

    def send(self, method, path, body=None, **query):
        """The answer's bytes. Any but a success is an error."""
        content = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        headers = {"Content-Type": "application/json"} if content else {}
        response = self.http.request(
            method, path, content=content, params=query or None, headers=headers
        )
        if not response.is_success:
            raise WorkNotDone(f"{method} {path}: {response.status_code} {response.text[:500]}")
        return response.content

    def call(self, method, path, body=None, **query):
        answer = self.send(method, path, body, **query)
        return msgspec.json.decode(answer) if answer else None


class Game:
    """One applied game."""

    def __init__(self, api, name):
        self.api, self.name = api, name
        self.path = f"/api/v1/games/{name}"

    def at(self, instance):
        return f"{self.path}/instances/{instance}"

    def apply(self, file, **query):
        return self.api.call("PUT", self.path, file, **query)

    def start(self, instance, **options):
        return self.api.call("PUT", self.at(instance), options)

    def start_many(self, count):
        names = instance_names(count)
        side_by_side(self.start, names)
        return names

    def stop(self, instance):
        self.api.send("DELETE", self.at(instance))

    def snapshot(self, instance, **query):
        return self.api.call("GET", f"{self.at(instance)}/objects", **query)

    def ids(self, instance, **query):
        return [each["id"] for each in self.snapshot(instance, **query)["objects"]]

    def report(self, instance, **report):
        return self.api.call("POST", f"{self.at(instance)}/reports", report)

    def cursors(self, instances):
        return dict(side_by_side(lambda name: (name, self.snapshot(name)["cursor"]), instances))

    def news(self, cursors, wait=0):
        """One page of each instance that has any. Moves `cursors` on."""
        body = {"cursors": cursors, "wait": wait}
        feeds = self.api.call("POST", f"{self.path}/feed", body)["feeds"]
        for instance, page in feeds.items():
            if "error" in page:
                raise WorkNotDone(f"the feed of {instance} is {page['error']}")
            cursors[instance] = page["cursor"]
        return {instance: page["events"] for instance, page in feeds.items()}

    def events_after(self, cursors):
        """By instance, as (kind, object id)."""
        cursors, found = dict(cursors), defaultdict(list)
        while news := self.news(cursors):
            for instance, events in news.items():
                about = ((each["kind"], each.get("object", each)) for each in events)
                found[instance] += [(kind, what["id"]) for kind, what in about if "id" in what]
        return found

    def live(self):
        """How many objects each instance holds."""
        counts, query = {}, {}
        while True:
            page = self.api.call("GET", f"{self.path}/instances", **query)
            counts |= {each["name"]: each["live"] for each in page["instances"]}
            if not page["next"]:
                return counts
            query = {"after": page["next"]}


def instance_names(count):
    return [f"i{number}" for number in range(count)]


def side_by_side(action, items):
    """For set-up, which has two web processes to keep busy."""
    with ThreadPoolExecutor(4) as threads:
        return list(threads.map(action, items))
