from datetime import datetime

import pytest

from spawnworker.definition.model import All, AnyOf, Between, Difficulty, Fact, Not, Recurring
from tests.definition.games import check, only_error, spawner

A, B, C = (Fact(name, False, (("is", "x"),)) for name in "abc")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("{fact: storm}", Fact("storm")),
        ("{fact: storm, is: false}", Fact("storm", False, (("is", False),))),
        ("{scene_fact: n, above: 0, at_most: 4}", Fact("n", True, (("above", 0), ("at_most", 4)))),
        ("{difficulty: hard}", Difficulty((("is", "hard"),))),
        ("{difficulty: {below: hard}}", Difficulty((("below", "hard"),))),
        ("{during: {until: 2027-01-31}}", Between(None, datetime.fromisoformat("2027-02-01"))),
        ("{during: {cron: 0 0 1 * *, for: 1s}}", Recurring("0 0 1 * *", 1000)),
        ("fact_check a x or fact_check b x and fact_check c x", AnyOf((A, All((B, C))))),
        ("not fact_check a x and fact_check b x", All((Not(A), B))),
        ("NOT (fact_check a x OR fact_check b x)", Not(AnyOf((A, B)))),
        ("{not: fact_check a x}", Not(A)),
        ("fact_above karma -1.5", Fact("karma", False, (("above", -1.5),))),
        ("fact_check order nothing", Fact("order", False, (("is", "nothing"),))),
        ("fact_check a 'not (yet)'", Fact("a", False, (("is", "not (yet)"),))),
        ("fact_check a True", Fact("a", False, (("is", True),))),
    ],
)
def test_conditions_mean_what_they_say(written, meant):
    assert spawner(f"only_while: [{written}]").only_while == (meant,)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("fact_chek a x", "did you mean 'fact_check'"),
        ("fact_check a", "an argument is missing at the end"),
        ("fact_check a and fact_check b x", "an argument is missing before 'and'"),
        ("fact_check a x y", "'y' is one too many"),
        ("fact_check a x)", "')' is one too many"),
        ("fact_above a high", "expected a number"),
        ("(fact_check a x", "a bracket is not closed"),
        ("fact_check a x and", "fact_check or fact_above is missing"),
        ("", "fact_check or fact_above is missing"),
        ("fact_check a 'x", "quote"),
        ("not " * 2000 + "fact_check a x", "nested more than 16"),
        ("(" * 20_000, "at most 10,000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistyped_expression_is_an_error_and_not_a_silent_false(expression, cause):
    assert cause in only_error(check(f'only_while: ["{expression}"]'))
