"""The interval of a mean of scores that come in dialogues."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ccs.scoring.counts import RATIOS


def mean_interval(scores: Mapping[str, Sequence[float]]) -> list[float] | None:
    """A pooled mean is a ratio of sums, as CCS is, so CCS's resampling of dialogues serves."""
    from ccs.scoring.significance import intervals

    if sum(map(bool, scores.values())) < 2:
        return None
    total, number = RATIOS["ccs"]
    sums: dict[str, Any] = {key: {total: sum(found) / 100, number: len(found)} for key, found in scores.items()}
    return intervals({key: Counter(counts) for key, counts in sums.items()})["ccs"]
