"""However the news of commits is lost, repeated or shuffled, a tail tells the truth or nothing."""

import random

import pytest

from spawnworker.operations.feed import Cursor, Wanted
from spawnworker.operations.feed.tails import Tail
from spawnworker.store.bodies import compress
from spawnworker.store.feed import FeedRow, News

SHARDS = 3


def history(rolls, length):
    """The news of each commit, and the feed's end before the first and after each."""
    commits, ends = [], [tuple((0, rolls.getrandbits(63)) for _ in range(SHARDS))]
    for number in range(length):
        marks, held = list(ends[-1]), rolls.sample(range(SHARDS), rolls.randint(1, SHARDS))
        news, shard = News(0, {each: marks[each] for each in held}, []), held[0]
        first, tag = marks[shard]
        body = compress(b"%d\n" % number)
        news.rows.append(FeedRow(0, shard, first, 1, rolls.getrandbits(63), tag, body))
        marks[shard] = news.rows[0].end
        commits.append(news)
        ends.append(tuple(marks))
    return commits, ends


@pytest.mark.parametrize("seed", range(30))
def test_no_event_is_skipped_doubled_or_told_before_one_that_it_followed(seed):
    rolls = random.Random(seed)
    commits, ends = history(rolls, 60)
    heard = [n for n in range(60) for _ in range(rolls.choice([0, *[1] * 20, 2]))]
    heard.sort(key=lambda number: number + rolls.uniform(0, 1.3))
    tail, cursor, told, from_memory = Tail(), Cursor(0, ends[0]), [], 0
    tail.settle(("game", "one"), ends[0], 0)

    for index, number in enumerate(heard):
        tail.take(commits[number])
        if page := tail.page_after(cursor, Wanted()):
            cursor, told = page.cursor, told + [int(line) for line in page.lines.split()]
            from_memory += 1
        elif tail.end != cursor.marks:  # as PostgreSQL would answer
            committed = max(heard[: index + 1]) + 1
            told += [each for each in range(committed) if each not in told]
            cursor = Cursor(0, ends[committed])
            tail.settle(("game", "one"), cursor.marks, tail.doubts)

    assert from_memory > 10 and len(set(told)) == len(told)
    for place, number in enumerate(told):
        held = commits[number].follows
        followed = [each for each in range(number) if commits[each].rows[0].shard_id in held]
        assert set(followed) <= set(told[:place])


def test_a_read_that_began_before_a_doubt_settles_nothing():
    tail = Tail()
    before = tail.doubts
    tail.take(News.bare(0))
    tail.settle(("game", "one"), ((0, 0),), before)
    assert tail.end is None
