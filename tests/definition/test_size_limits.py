import json

import pytest

from spawnworker.definition import check_document, limits, load
from spawnworker.errors import TooLarge
from tests.definition.games import document, only_error

COIN = {"type": "coin"}


def with_rule(rule, kits=None):
    game = document() | {"kits": kits or {}}
    game["spawners"]["s"]["rules"] = [rule]
    return game


def wrapped(wrap, core, depth):
    for _ in range(depth - 1):
        core = wrap(core)
    return core


def contents(depth):
    return with_rule(wrapped(lambda rule: COIN | {"contains": [rule]}, COIN, depth))


def tables(depth):
    return with_rule(wrapped(lambda rule: {"pick": [rule]}, COIN, depth))


def conditions(depth):
    condition = wrapped(lambda inner: {"not": inner}, {"fact": "storm"}, depth)
    return with_rule(COIN | {"only_if": [condition]})


def areas(depth):
    area = wrapped(lambda inner: {"one_of": [inner]}, {"at": [0, 0]}, depth)
    return with_rule(COIN | {"where": area})


def kits(depth, uses=1, last=(COIN,)):
    chain = {f"k{n}": [{"kit": f"k{n + 1}"}] * uses for n in range(1, depth)}
    return with_rule({"kit": "k1"}, chain | {f"k{depth}": list(last)})


def objects(number):
    return with_rule(COIN | {"contains": [{"kit": "k", "count": number - 1}]}, {"k": [COIN]})


def corners(number):
    return with_rule(COIN | {"where": {"polygon": [[x, x * x] for x in range(number)]}})


def props(size):
    return with_rule(COIN | {"props": {"a": "x" * (size - len('{"a":""}'))}})


@pytest.mark.parametrize(
    ("game", "most", "cause"),
    [
        (contents, 16, "rules are nested more than 16"),
        (tables, 16, "rules are nested more than 16"),
        (conditions, 16, "conditions are nested more than 16"),
        (areas, 16, "areas are nested more than 16"),
        (kits, 16, "kits are nested more than 16"),
        (objects, 10_000, "more than 10,000 objects"),
        (corners, 1_000, "at most 1,000"),
        (props, 65_536, "larger than 64 KB"),
    ],
)
def test_a_limit_may_be_reached_but_not_passed(game, most, cause):
    assert check_document(game(most)).errors == []
    assert cause in only_error(check_document(game(most + 1)))


@pytest.mark.parametrize("game", [contents, tables, conditions, areas, kits])
@pytest.mark.parametrize("depth", [100, 250, 3000])
def test_very_deep_nesting_is_an_error_and_not_a_crash(game, depth):
    errors = check_document(game(depth)).errors
    assert errors
    assert all("nested more than 16" in error.text for error in errors)


@pytest.mark.parametrize("last", [[COIN], [], [COIN | {"count": 0}]])
def test_kits_that_multiply_are_refused_without_being_expanded(last):
    assert "more than 10,000" in check_document(kits(15, uses=50, last=last)).errors[0].text


def test_tables_of_kits_are_not_expanded_either():
    chain = {f"k{n}": [{"pick": [{"kit": f"k{n + 1}"}] * 50}] for n in range(12)}
    assert check_document(with_rule({"kit": "k0"}, chain | {"k12": [COIN]})).errors == []


def laughs(first, levels=30, uses=9):
    lines = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * uses)}]" for n in range(1, levels)]
    return "\n".join([f"a0: &a0 {first}", *lines])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (laughs("[]"), "over 1,000,000 values"),
        (laughs("x" * 100_000), "past 64 MB"),
        (laughs("[]", levels=200, uses=1), "nested too deep"),
        ("a: " + "[" * 100_000, "nested too deep"),
        ("- " * 100_000, "nested too deep"),
        ("[" * 100_000, "nested too deep"),
    ],
    ids=["values", "text", "aliased depth", "flow", "block", "json"],
)
def test_a_small_file_cannot_grow_without_bound(text, cause):
    assert cause in only_error(load(text.encode(), "game"))


def test_a_file_past_64_mb_is_too_large():
    with pytest.raises(TooLarge, match="64 MB"):
        load(bytes(limits.MOST_FILE_BYTES + 1), "game").valid()


def test_too_many_spawners_are_refused_before_any_is_read():
    spawners = dict.fromkeys(map(str, range(limits.MOST_SPAWNERS + 1)))
    assert "at most 100,000" in only_error(check_document({"game": "g", "spawners": spawners}))


def test_the_list_of_errors_ends_and_says_so():
    game = with_rule({"pick": [{"type": f"t{n}"} for n in range(2000)]})
    errors = load(json.dumps(game, indent=1).encode(), "game").errors
    assert len(errors) == limits.MOST_ERRORS + 1
    assert "more errors" in errors[-1].text


@pytest.mark.parametrize(
    ("start", "entry", "cause"),
    [
        ("spawners: {", "s{}: ", "at most 100,000 spawners"),
        ("spawners: {s: {rules: [", "{}", "more than 10,000 objects"),
        ("spawners: {s: {where: {polygon: [", "{}", "at most 1,000"),
        ("spawners: {s: {rules: [{props: {a: [", "{}", "larger than 64 KB"),
    ],
)
def test_what_is_far_too_long_is_refused_before_its_end_is_read(start, entry, cause):
    unfinished = start + ",\n".join(map(entry.format, range(101_000)))
    assert cause in only_error(load(unfinished.encode(), "game.yaml"))
