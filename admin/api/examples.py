"""The spec's examples: one small game, played. Tests send them, and check them against the spec."""

from typing import Any

# What each part of a path is, with an example.
PATH_PARTS = {
    "game": ("The game's name.", "orchard"),
    "instance": ("The instance's name, which the fleet chooses.", "eu-1"),
    "spawner": ("The spawner's name.", "boars"),
    "scene": ("The scene's name.", "meadow"),
    "revision": ("A `revision` from the list of them.", 1),
    "object": ("The object's id.", "g-cart"),
    "webhook": ("The webhook's id.", 1),
    "timer": ("An id from the spawner's `timers`.", "run"),
}

_TIME = "2027-01-04T08:00:00.000Z"
_LATER = "2027-01-04T08:05:00.000Z"
_CURSOR = "kgGRkgPPF0h26ACa3vE"

_BOARS = {
    "scene": "meadow",
    "when": {"every": "10m"},
    "rules": [{"type": "boar", "keep": 3, "respawn": "5m"}],
}
_BOAR = {
    "id": "k3f9",
    "type": "boar",
    "scene": "meadow",
    "at": [3.5, -12.0],
    "props": {},
    "created_by": "spawner",
    "spawner": "boars",
    "spawned_at": _TIME,
}
_PAGE = {
    "events": [
        {"kind": "spawned", "time": _TIME, "object": _BOAR, "on_spawn": []},
        {
            "kind": "removed",
            "time": _LATER,
            "id": "k3f9",
            "reason": "reported",
            "scene": "meadow",
            "type": "boar",
            "spawner": "boars",
            "by": "player-17",
        },
    ],
    "cursor": _CURSOR,
    "more": False,
}
_INSTANCE = {
    "game": "orchard",
    "name": "eu-1",
    "version": 1,
    "seed": 7,
    "difficulty": None,
    "time_zone": "UTC",
    "shards": 1,
    "started_at": _TIME,
    "live": 3,
}
_STATUS = {
    "name": "boars",
    "scene": "meadow",
    "types": ["boar"],
    "live": 3,
    "maximum": 3,
    "enabled": True,
    "paused": False,
    "next_run_at": _LATER,
    "next_respawn_at": None,
    "why": {"code": "full", "text": "All 3 are alive.", "changes_at": None},
}
_SPAWNER = {
    "name": "boars",
    "scene": "meadow",
    "enabled": True,
    "revision": 1,
    "definition": _BOARS,
}
_RATE = {
    "rate": 2,
    "scene": "meadow",
    "type": None,
    "from": _TIME,
    "until": "2027-01-06T08:00:00.000Z",
}
_SAVED = {"revision": 1, "saved_at": _TIME}
_NEW_WEBHOOK = {"on": ["spawned"], "format": "discord", "type": "boar"}
_WEBHOOK = _NEW_WEBHOOK | {
    "id": 1,
    "host": "chat.example",
    "spawner": None,
    "tagged": None,
    "instance": None,
    "created_by": "ada",
    "created_at": _TIME,
    "failures": 0,
    "failing_since": None,
    "next_attempt_at": None,
    "waiting_since": None,
    "missed_at": None,
}
_MESSAGE = "msg_1_17487ee8009adef1_41"
_ADDED = {"what": "spawner", "action": "added"}
_SAVE = _SAVED | {
    "version": 1,
    "action": "apply",
    "actor": "token ci",
    "changes": [_ADDED | {"name": "boars", "text": ""}],
    "more": 0,
}

_APPLE = {key: _BOAR[key] for key in ("id", "scene", "at", "props", "spawned_at")} | {
    "type": "apple"
}

# By the name of the route, where the schema's example is not what that route would answer.
ANSWERS: dict[str, Any] = {
    "load_rule": {"objects": [_APPLE | {"created_by": "manual"}]},
    "send_event": {
        "objects": [
            _APPLE
            | {
                "created_by": "spawner",
                "spawner": "windfall",
                "expires_at": "2027-01-04T08:10:00.000Z",
            }
        ]
    },
}

# By the name of the schema.
EXAMPLES: dict[str, Any] = {
    "Game": {
        "game": "orchard",
        "world": {
            "types": {"boar": {"kind": "mob"}, "apple": {}, "cart": {"kind": "structure"}},
            "scenes": {"meadow": {"area": {"at": [0, 0], "radius": 50}}},
        },
        "spawners": {
            "boars": _BOARS,
            "windfall": {
                "scene": "meadow",
                "when": {"event": "gust"},
                "lifetime": "10m",
                "rules": [{"type": "apple", "count": "2-4"}],
            },
        },
    },
    "Spawner": _BOARS,
    "Start": {"seed": 7, "players": {"meadow": 2}, "idle_timeout": "10m"},
    "Upgrade": {"version": 1},
    "Report": {
        "removed": ["k3f9"],
        "by": "player-17",
        "added": [{"id": "g-cart", "type": "cart", "scene": "meadow", "at": [4, 9]}],
        "players": {"meadow": 3},
        "positions": [{"id": "player-17", "scene": "meadow", "at": [4, 8]}],
        "facts": {"storm": True},
    },
    "ManyReports": {
        "reports": [{"instance": "eu-1", "key": "5f1c-17", "report": {"removed": ["k3f9"]}}]
    },
    "ReportResults": {
        "results": [
            {"instance": "eu-1", "key": "5f1c-17", "receipt": {"removed": ["k3f9"], "gone": []}}
        ]
    },
    "GameEvent": {"name": "gust", "scene": "meadow"},
    "Load": {"scene": "meadow", "type": "apple", "count": 1},
    "Selection": {"scene": "meadow"},
    "SetRate": {"rate": 2, "for": "2d", "scene": "meadow"},
    "EndRate": {"scene": "meadow"},
    "MoveTimer": {"due_at": _LATER},
    "Following": {"cursors": {"eu-1": _CURSOR}, "wait": 25},
    "ObjectView": _BOAR,
    "Snapshot": {"objects": [_BOAR], "cursor": _CURSOR},
    "FeedPage": _PAGE,
    "Feeds": {"feeds": {"eu-1": _PAGE, "eu-2": {"error": "stopped"}}},
    "Receipt": {"removed": ["k3f9"], "gone": []},
    "Placed": {"objects": [_BOAR]},
    "Switched": {"spawners": ["boars"]},
    "Despawned": {"despawned": 3},
    "MovedTimer": {"id": "run", "due_at": _LATER},
    "RateView": _RATE,
    "GameRates": {"rates": [_RATE]},
    "Rates": {"rates": [_RATE | {"whole_game": False}]},
    "Instances": {"instances": [_INSTANCE], "next": None},
    "StoppedInstances": {
        "instances": [
            {
                "id": 41,
                "name": "eu-1",
                "started_at": _TIME,
                "stopped_at": _LATER,
                "stopped_by": "ada",
                "kept_until": "2027-01-05T08:05:00.000Z",
                "live": 3,
            }
        ],
        "next": None,
    },
    "InstanceView": _INSTANCE
    | {
        "facts": {},
        "scenes": {"meadow": {"players": 2, "facts": {}, "objects": {"boar": 3}}},
        "rates": [],
        "origin": None,
        "caps": [],
        "idle_timeout": "10m",
    },
    "Statuses": {"spawners": [_STATUS]},
    "SpawnerDetail": _STATUS
    | {
        "conditions": [],
        "limits": [{"limit": "ceiling", "type": None, "found": 3, "most": 500, "resets_at": None}],
        "seats": [
            {
                "rule": "0",
                "types": ["boar"],
                "keep": 3,
                "live": 3,
                "timed": 0,
                "owed": 0,
                "empty": 0,
            }
        ],
        "timers": [{"id": "run", "types": ["boar"], "due_at": _LATER, "lost": None}],
        "recent_runs": [
            {
                "time": _TIME,
                "cause": "schedule",
                "rolled": 3,
                "placed": 3,
                "live": 3,
                "cut_by": None,
            }
        ],
        "counters": {"this_hour": 3, "today": 3, "total": 3, "runs": 1},
        "rate": 1,
    },
    "Across": {
        "groups": [{"code": "full", "instances": {"eu-1": _STATUS}}],
        "total": 1,
        "next": None,
    },
    "ObjectHistory": {
        "object": _BOAR,
        "live": False,
        "history": [
            {"kind": "spawned", "time": _TIME, "spawner": "boars", "run": 1},
            {"kind": "removed", "time": _LATER, "reason": "reported", "by": "player-17"},
        ],
    },
    "Games": {
        "games": [
            _SAVED
            | {"name": "orchard", "version": 1, "spawners": 2, "time_zone": "UTC", "shards": 1}
        ]
    },
    "Applied": {
        "game": "orchard",
        "revision": 1,
        "version": 1,
        "changes": [{"what": "spawner", "name": "boars", "action": "added", "text": ""}],
        "warnings": [],
        "affected": {"instances": 1, "removed": 0, "spawned": 3, "estimated": False, "timers": 0},
        "created": True,
        "dry_run": True,
    },
    "Contents": {
        "spawner": "boars",
        "items": [
            {
                "type": "boar",
                "name": "boar",
                "count": [3, 3],
                "chance": None,
                "conditional": False,
                "expanded": False,
                "tooltip": False,
                "props": {},
                "contents": [],
            }
        ],
    },
    "Odds": {"tables": [], "expected": {"boar": 3}},
    "SpawnerView": _SPAWNER,
    "Spawners": {"spawners": [_SPAWNER], "next": None},
    "Revisions": {
        "revisions": [
            _SAVED | {"name": "boars", "action": "added", "actor": "token ci", "definition": _BOARS}
        ],
        "next": None,
    },
    "GameRevisions": {"revisions": [_SAVE], "next": None},
    "RevisionDetail": _SAVE
    | {"differences": [_ADDED | {"path": ["spawners", "boars"], "before": None, "after": _BOARS}]},
    "AuditLog": {
        "entries": [
            {
                "id": 12,
                "time": _TIME,
                "game": "orchard",
                "actor": "token fleet",
                "action": "start",
                "subject": "eu-1",
                "detail": {"version": 1},
            }
        ],
        "next": "12",
    },
    "Stats": {
        "rows": [
            {
                "type": "boar",
                "day": "2027-01-04",
                "spawned": 120,
                "given": 0,
                "taken": 111,
                "expired": 0,
                "despawned": 6,
                "mean_seconds_to_take": 94.2,
            }
        ],
        "from": "2027-01-04T00:00:00.000Z",
        "until": "2027-01-05T00:00:00.000Z",
    },
    "Shares": {
        "tables": [
            {
                "spawner": "windfall",
                "draws": 400,
                "entries": [
                    {
                        "label": "apple",
                        "odds": 0.75,
                        "drawn": 296,
                        "conditional": False,
                        "suspicious": False,
                    },
                    {
                        "label": "nothing",
                        "odds": 0.25,
                        "drawn": 104,
                        "conditional": False,
                        "suspicious": False,
                    },
                ],
            }
        ]
    },
    "NewWebhook": {"url": "https://chat.example/hooks/1/abc", **_NEW_WEBHOOK},
    "CreatedWebhook": _WEBHOOK | {"secret": "whsec_..."},
    "Webhooks": {"webhooks": [_WEBHOOK]},
    "Deliveries": {
        "deliveries": [
            {
                "id": _MESSAGE,
                "time": _TIME,
                "kind": "spawned",
                "instance": "eu-1",
                "status": 204,
                "error": None,
                "milliseconds": 140,
            }
        ]
    },
    "QueuedTest": {"id": "msg_1_5c0e9f2a41d7b386"},
    "Problem": {
        "type": "about:blank",
        "title": "Unprocessable Entity",
        "status": 422,
        "code": "invalid",
        "detail": "orchard.yaml:9: spawners.boars.scene: unknown scene 'medow'",
        "errors": [
            {
                "file": "orchard.yaml",
                "line": 9,
                "path": "spawners.boars.scene",
                "text": "unknown scene 'medow'",
            }
        ],
    },
}
