"""The most objects that an instance holds, whoever places them."""

from spawnworker.definition import limits
from spawnworker.definition.times import MINUTE
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.state import Shard
from spawnworker.errors import TooLarge

RETRY = MINUTE  # for a seat that a full instance holds back


def held(context: StepContext, shard: Shard) -> int:
    """The instance's live objects, contents included.

    A shard that is within its even share counts only its own, and so has to lock no other.
    """
    count = shard.head.shards
    if count == 1 or shard.live * count < limits.MOST_IN_INSTANCE:
        return shard.live
    return sum(context.shards[number].live for number in range(count))


def room(context: StepContext, shard: Shard) -> int:
    left = limits.MOST_IN_INSTANCE - held(context, shard)
    return left if left > 0 else 0


def full() -> str:
    return f"The instance is full: none may hold more than {limits.MOST_IN_INSTANCE:,} objects."


def refuse_growth(context: StepContext, before: list[int]) -> None:
    """After an input. `before` is how many objects each shard in hand had."""
    shards = context.shards.values()
    if sum(shard.live for shard in shards) > sum(before) and any(
        shard.live > was and held(context, shard) > limits.MOST_IN_INSTANCE
        for shard, was in zip(shards, before, strict=True)
    ):
        raise TooLarge(
            f"An instance holds at most {limits.MOST_IN_INSTANCE:,} objects, contents included, "
            f"and this would take {context.head.instance} past that."
        )
