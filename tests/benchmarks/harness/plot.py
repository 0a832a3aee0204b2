"""The manual's picture: a bar for each contender's median rate, and a mark for each trial."""

from statistics import median

from tests.benchmarks.harness.figures import number

_WIDTH, _LEFT, _LONGEST, _TOP, _ROW = 640, 120, 430, 44, 38


def plot(rates):
    scale = _LONGEST / max(map(max, rates.values()))
    height = _TOP + _ROW * len(rates) + 8
    shapes = [
        f'<rect width="{_WIDTH}" height="{height}" rx="6" fill="#fff"/>',
        '<text x="16" y="26" font-weight="600">Runs a second on the standard workload</text>',
    ]
    for row, (name, trials) in enumerate(sorted(rates.items(), key=lambda each: median(each[1]))):
        top, rate = _TOP + _ROW * row, median(trials)
        ends = [round(_LEFT + each * scale) for each in trials]
        colour = "#2f6fde" if name == "Spawnworker" else "#a9b1bd"
        shapes += [
            f'<text x="{_LEFT - 10}" y="{top + 18}" text-anchor="end">{name}</text>',
            f'<rect x="{_LEFT}" y="{top}" width="{rate * scale:.0f}" height="26" fill="{colour}"/>',
            *(f'<circle cx="{end}" cy="{top + 13}" r="2"/>' for end in ends),
            f'<text x="{max(ends) + 10}" y="{top + 18}">{number(rate)}</text>',
        ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        'font-family="system-ui, sans-serif" font-size="14" fill="#1f2328">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
