"""Chi-squared tests, for seeded rolls."""

from collections import Counter
from statistics import NormalDist


def assert_frequencies(counts, weights):
    """Fails for fair counts about once in 10,000 seeds."""
    assert set(counts) == set(weights)
    scale = sum(counts.values()) / sum(weights.values())
    chi_squared = sum((counts[key] - w * scale) ** 2 / (w * scale) for key, w in weights.items())
    freedom = len(weights) - 1
    spread = 2 / (9 * freedom)  # the Wilson-Hilferty approximation
    assert chi_squared < freedom * (1 - spread + NormalDist().inv_cdf(0.9999) * spread**0.5) ** 3


def assert_even(outcomes, kinds):
    counts = Counter(outcomes)
    assert len(counts) == kinds
    assert_frequencies(counts, dict.fromkeys(counts, 1))
