"""Promises that hold for any game and any history. Those on edits are tested with the edits."""

from collections import Counter
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from tests.engine import harness
from tests.engine.harness import InMemory, game_file, moment
from tests.engine.histories import BASE, CONDITIONS, Dealer, Director, examples, scenarios

TYPES = ["coin", "gem", "chest", "wolf", "bat"]
dealers = st.integers(0, 2**64).map(Dealer)


def with_spawners(spawners, base=BASE):
    return base | {"spawners": spawners}


def deal_table(dealer, chance, kits, depth):
    """Entries whose objects carry their own chance."""
    weights = [dealer.choice([1, 1, 3, 10, 40]) for _ in range(dealer.randint(1, 3))]
    entries = []
    for weight in weights:
        share, kind = chance * weight / sum(weights), dealer.random()
        if depth and kind < 0.25:
            entry = {"pick": deal_table(dealer, share, kits, depth - 1)}
        elif depth and kind < 0.45:
            inner = deal_table(dealer, share, kits, depth - 1)
            kits[name := f"kit{len(kits)}"] = [{"pick": inner}]
            entry = {"kit": name}
        else:
            entry = {"type": dealer.choice(TYPES), "props": {"chance": share}}
            entry |= dealer.some(where=(0.25, {"spots": [{"at": [0, 0]}]}))
        entries.append(entry | {"weight": weight})
    return entries


@examples(60)
@given(dealers)
def test_no_entry_comes_up_in_place_of_a_likelier_one(dealer):
    """The same dice are rolled in a free scene and in one that is full of some types."""
    kits = {}
    rule = {"pick": deal_table(dealer, 1, kits, 2)}
    spawner = {"scene": "park", "when": {"every": "1m"}, "lifetime": "1s", "rules": [rule]}
    document = with_spawners(
        {"a": spawner | {"limits": {"in_scene": 2}}}, game_file() | {"kits": kits}
    )
    free = InMemory(document)
    caps = {"few": {"of": dealer.sample(TYPES, 2), "in_instance": dealer.choice([0, 2, 99])}}
    full = InMemory(document | {"caps": caps})
    full.wait("1s")
    for type in dealer.sample(TYPES, dealer.randint(1, 3)):
        full.add(type, 2)
    if dealer.random() < 0.5:
        full.load(scene="park", type="bat", where={"spots": [{"at": [0, 0]}]})
    for game in (free, full):
        game.wait("30m")
    drawn = {each.spawned_at: each.props.chance for each in free.spawned()}
    for each in full.spawned():
        assert not each.spawner or each.props.chance >= drawn[each.spawned_at] * 0.999999


def may_end_timers(name, spawner, kind, *arguments):
    if kind in ("run", "hasten", "delete", "rename"):
        return arguments[0] == name
    if kind == "change":
        return arguments[0] == name and not arguments[1].keys().isdisjoint({"rules", "scene"})
    return kind in ("set_rate", "clear_rate") or (kind, *arguments) == (
        "repopulate",
        spawner["scene"],
    )


@examples(30)
@given(scenarios(30))
def test_no_timer_ends_early(scenario):
    document, history = scenario
    game = InMemory(document)
    for step in history:
        spawners = game.document["spawners"]
        before = {n: game.timers(n) for n in spawners if not may_end_timers(n, spawners[n], *step)}
        Director(game).play(*step)
        for name, timers in before.items():
            running = Counter(due for due in timers if due > game.now - game.started_at)
            assert running <= Counter(game.timers(name)), step


def backwards(value):
    """The order of places stays, as it says which dice fall on which."""
    if isinstance(value, dict):
        return {k: value[k] if k == "places" else backwards(value[k]) for k in reversed(value)}
    return [backwards(each) for each in value] if isinstance(value, list) else value


@examples(12)
@given(scenarios(20))
def test_the_order_of_keys_means_nothing(scenario):
    document, history = scenario
    games = InMemory(document), InMemory(backwards(document))
    for game in games:
        for step in history:
            Director(game).play(*step)
    assert games[0].events == games[1].events


def deal_chain(dealer):
    """Spawners that roll no dice and contest nothing, each of which may look at those before it."""
    spawners = []
    for number, type in enumerate(TYPES):
        choices = [{"fact": "open"}]
        for other in range(number):
            alive, counted = {"alive": f"<{other}>"}, {"objects": TYPES[other]}
            choices += [
                alive,
                {"not": alive},
                counted | {"at_least": 1},
                counted | {"fewer_than": 2},
            ]
        size = dealer.choice([{"count": 1}, {"keep": 2}, {"keep": 1, "respawn": "2m"}])
        rule = {"type": type} | size | dealer.some(only_if=(0.2, [dealer.choice(choices)]))
        schedules = [{"every": "2m"}, {"once_after": "2m"}, {"event": "bell"}, {"fewer_than": 2}]
        earlier = dealer.randint(0, number)
        schedules += [
            {"cleared": f"<{earlier}>", "after": dealer.choice(["0s", "2m"])},
            {"kills": 1, "of": TYPES[earlier]},
        ]
        optional = dealer.some(
            when=(0.6, dealer.choice(schedules)),
            lifetime=(0.4, dealer.choice(["2m", "4m"])),
            only_while=(0.8, [dealer.choice(choices)]),
            otherwise=(0.7, dealer.choice(["despawn", "wait", "skip"])),
        )
        spawners.append({"scene": "park", "rules": [rule]} | optional)
    return spawners


def named(spawners, names):
    text = repr({f"<{number}>": each for number, each in enumerate(spawners)})
    for number, name in enumerate(names):
        text = text.replace(f"<{number}>", name)
    return with_spawners(harness.yaml(text), game_file())


@examples(60)
@given(dealers)
def test_names_mean_nothing(dealer):
    spawners = deal_chain(dealer)
    games = [
        InMemory(named(spawners, names)) for names in ("abcde", "edcba", dealer.sample("abcde", 5))
    ]
    for _ in range(12):
        step = dealer.choice(
            [
                *[("wait", "2m")] * 2,
                ("downtime", "5m"),
                *[("kill", dealer.choice(TYPES))] * 2,
                ("kill", None),
                ("facts", dealer.random() < 0.5, "park", 0),
                ("send", "bell"),
                ("repopulate", "park"),
            ]
        )
        for game in games:
            Director(game).play(*step)
        births = [sorted((each.spawned_at, each.type) for each in g.spawned()) for g in games]
        assert births[0] == births[1] == births[2], step
        assert games[0].census() == games[1].census() == games[2].census(), step


BY_THE_CLOCK = [
    each
    for each in CONDITIONS
    if str(each).count("period") == 1 or "time" in str(each) or "during" in str(each)
]


def deal_loner(dealer):
    """A game of one spawner that nothing disturbs, so that its future can be known."""
    spawner = dealer.spawner() | {"scene": "park", "announce": "90s"}
    if "cleared" in spawner.get("when", ""):
        spawner["when"] = spawner["when"] | {"cleared": "a"}
    if "only_while" in spawner:
        spawner["only_while"] = [dealer.choice(BY_THE_CLOCK)]
    for rule in spawner["rules"]:
        for each in (rule, *rule.get("pick", ())):
            each.pop("only_if", None)
            each.pop("spacing", None)
    return InMemory(
        with_spawners({"a": spawner}) | {"caps": dealer.caps()}, seed=dealer.randrange(99)
    )


@examples(150)
@given(dealers)
def test_what_is_announced_comes(dealer):
    game = deal_loner(dealer)
    game.wait("45m")
    births = {each.spawned_at for each in game.spawned()}
    due = {each.due_at for each in game.feed("announced") if moment(each.due_at) <= game.now}
    assert due <= births


@examples(30)
@given(scenarios(25))
def test_a_history_is_true(scenario):
    document, history = scenario
    game = InMemory(document)
    for step in history:
        Director(game).play(*step)
    first_change = {e.id: e for e in reversed(game.events) if e.kind in ("moved", "removed")}
    rejected = {each.id for each in game.feed("removed") if each.reason == "rejected"}
    followed = Counter()
    for each in game.live():
        birth = game.history(each.id).history[0]
        assert birth.time == each.spawned_at
        assert (birth.cause == "load") == (
            each.created_by == "manual"
        ) or birth.cause == "rejection"
        if birth.lost and not each.parent:
            followed[birth.lost, each.type, birth.cause] += birth.cause != "respawn"
            left = first_change[birth.lost]
            assert left.time <= birth.time
            assert birth.cause != "rejection" or birth.lost in rejected
    assert max(followed.values(), default=0) <= 1


@examples(12)
@given(scenarios(20))
def test_an_instance_leaves_no_mark_on_the_rules_that_it_shares(scenario):
    """A process compiles each revision once, for all of its instances."""
    document, history = scenario
    alone, neighbour = InMemory(document), InMemory(document, name="two", seed=2)
    with patch.object(harness, "Rulebook", return_value=neighbour.rulebook):
        beside = InMemory(document)
    for step, other in zip(history, reversed(history), strict=True):
        Director(neighbour).play(*other)
        for game in (alone, beside):
            Director(game).play(*step)
    assert beside.events == alone.events
