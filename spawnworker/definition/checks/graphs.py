"""Order and cycles among things that refer to each other by name."""

from collections.abc import Iterable, Mapping

_LONGEST_SPELLED = 8


def order_and_cycles(graph: Mapping[str, Iterable[str]]) -> tuple[list[str], dict[str, str]]:
    """Each name after those that it refers to; and, by the name that closes it, each cycle.

    Unlike graphlib, this finds every cycle in one pass.
    """
    order: list[str] = []
    cycles: dict[str, str] = {}
    seen: set[str] = set()
    trail: list[str] = []
    on_trail: dict[str, int] = {}
    pending = [iter(graph)]
    while pending:
        name = next(pending[-1], None)
        if name is None:
            pending.pop()
            if trail:
                order.append(trail.pop())
                del on_trail[order[-1]]
        elif name in on_trail:
            start = on_trail[name]
            loop = trail[start : start + _LONGEST_SPELLED]
            rest = [] if loop[-1] == trail[-1] else ["...", trail[-1]]
            cycles.setdefault(trail[-1], " -> ".join([trail[-1], *loop, *rest]))
        elif name in graph and name not in seen:
            seen.add(name)
            on_trail[name] = len(trail)
            trail.append(name)
            pending.append(iter(graph[name]))
    return order, cycles
