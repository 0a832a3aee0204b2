"""Random spawners with every key, in a world that has every kind of name."""

from hypothesis import strategies as st

from spawnworker.definition import check_document
from spawnworker.definition.revision import revise

TYPES = ["coin", "007", "1.10", "true", "волк"]
WORLD = {
    "game": "test",
    "world": {
        "difficulties": ["easy", "2"],
        "types": {name: {} for name in TYPES},
        "scenes": {"park": {"places": {"well": {}, "12": {}}, "paths": {"lane": ["well"]}}},
    },
    "kits": {"purse": [{"type": "coin"}]},
    "spawners": {"boss": {"scene": "park", "rules": [{"type": "coin"}]}},
}
REVISION, _ = revise(None, check_document(WORLD).valid(), WORLD)

one = st.sampled_from
AWKWARD = ["", " a ", "1", "007", "no", "null", "true", "a = b", '"', "a\nb", "\r\n", "[1]", "<b>&"]
text = one(AWKWARD) | st.text(st.characters(exclude_categories=["Cs"], min_codepoint=1), max_size=6)
number = st.integers(-999, 999) | one([0.5, -1.25, 1e-7, 3.0])
whole = st.integers(1, 20)
json = st.recursive(
    st.none() | st.booleans() | number | text | one([2**53 + 1, 1e300]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(text, inner, max_size=2),
    max_leaves=4,
)
duration = one(["45s", "1h30m", "10 minutes", "1.5 hours"])
delay = duration | one(["30m-1h", "30-60m", "1m – 2m"])
point = st.lists(number, min_size=2, max_size=3)


def mapping(required=None, **optional):
    keys = {key.rstrip("_"): value for key, value in optional.items()}
    return st.fixed_dictionaries(required or {}, optional=keys)


def some(items, most=2):
    return st.lists(items, min_size=1, max_size=most)


def merged(*parts):
    """With its keys in any order."""
    pairs = st.tuples(*parts).map(lambda found: [pair for each in found for pair in each.items()])
    return pairs.flatmap(st.permutations).map(dict)


shape = (
    mapping({"at": point}, radius=whole | one(["20-50", 2.5]))
    | mapping({"box": st.lists(point, min_size=2, max_size=2)})
    | mapping({"polygon": st.lists(point, min_size=3, max_size=4)})
)
area = merged(
    shape | mapping({"one_of": some(shape)}), mapping(z=one([[-5, 5]]), except_=some(shape))
)
where = (
    area
    | mapping({"near_players": one([9, "30-120"])})
    | mapping({"around": one(["boss"])}, radius=one([9, "5-20"]))
    | mapping({"spots": some(shape | one(["well", "12"]))})
    | one(
        [
            {"place": "12"},
            {"path": "lane"},
            {"origin": "edge"},
            {"spots": {"tagged": "a"}},
            "player",
        ]
    )
)
plain_condition = (
    mapping({"players_at_least": whole})
    | mapping({"player_within": whole}, stay=one([25]))
    | mapping({"objects": one(TYPES), "fewer_than": one([30])}, at_least=whole)
    | mapping({"fact": one(TYPES)}, is_=text | number | st.booleans())
    | mapping({"scene_fact": one(TYPES)}, above=number, at_most=number)
    | mapping({"time_between": one(["22:00-06:00", "8am - 8pm"])})
    | mapping({"difficulty": one(["2", {"at_least": "easy", "below": "2"}])})
    | mapping({"during": one([{"until": "2027-11-01"}, {"cron": "0 20 * * SAT", "for": "2d"}])})
    | one([{"period": "day"}, {"alive": "boss"}, {"species": "007"}, "not fact_above karma 3"])
)
condition = st.recursive(
    plain_condition,
    lambda inner: (
        mapping({"all": some(inner)}) | mapping({"any": some(inner)}) | mapping({"not": inner})
    ),
    max_leaves=3,
)
details = mapping(
    where=where,
    lifetime=delay,
    heading=number | one(["0-359", "-90--10"]),
    scatter=whole,
    spacing=whole,
    props=st.dictionaries(text, json, max_size=3),
    slot=mapping(index=whole, id=one(TYPES), class_=one(TYPES)),
    only_if=some(condition),
    id=one(TYPES),
)
count = mapping(count=whole | one(["2-4", "2 – 4"]), more=mapping({"per_run": whole}, up_to=whole))
subject = mapping({"type": one(TYPES)}) | one([{"kit": "purse"}])
row = merged(
    subject | one([{"nothing": True}]), mapping(weight=whole | one([0.25]), cooldown=delay)
)
rule = merged(
    subject | mapping({"pick": some(row)}),
    count | mapping({"keep": whole}, respawn=delay | one([{"cron": "0 20 * * *"}])),
    details,
    mapping(contains=some(merged(subject, count, details), 1)),
)
when = (
    one(["start", "repopulate", {"daily": "8:00"}, {"cron": "0 20 * * SAT"}, {"event": "007"}])
    | mapping({"every": delay})
    | mapping({"once_after": delay})
    | mapping({"cleared": one(["boss"])}, after=delay)
    | mapping({"kills": whole, "of": one(["007", TYPES, {"tagged": ["a", ["b", "1"]]}])})
    | mapping({"fewer_than": whole})
)
spawner = mapping(
    {"scene": one(["park", "p*", ["park", "w?"]]), "rules": some(rule)},
    for_each=one(["player", {"tagged": "a"}]),
    away_from_players=whole,
    despawn_beyond=whole,
    enabled=st.booleans(),
    notes=text,
    source=text,
    when=when,
    where=where,
    limits=mapping(in_scene=whole, in_instance=whole, per_hour=whole, per_day=whole, total=whole),
    lifetime=delay,
    only_while=some(condition),
    otherwise=one(["skip", "wait", "despawn"]),
    crowd=mapping({"players": whole}, floor=duration),
    announce=duration,
    only_instances=some(one(["test-*", "007", "eu-[1,2]"])),
)
