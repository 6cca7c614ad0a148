"""The metrics as ratios of counts. Counts add up over dialogues, so pooling and resampling are sums."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from ccs.corpus.types import SPEAKER_CHAINS, Dialogue, Mention, chains_of

if TYPE_CHECKING:
    from ccs.scoring.results import MentionResult

RATIOS = {
    "ccs": ("consistent_pairs", "pairs"),
    "ccs_overt": ("consistent_overt_pairs", "overt_pairs"),
    "ccs_zero": ("consistent_zero_pairs", "zero_pairs"),
    "mtr": ("translated_mentions", "source_mentions"),
    "mention_accuracy": ("correct_mentions", "source_mentions"),
    "separation": ("separated_pairs", "cross_chain_pairs"),
}
TOTALS = ("dialogues", *dict.fromkeys(name for pair in RATIOS.values() for name in reversed(pair)))
DISTANCES = {"0": 0, "1": 1, "2-3": 3, "4-7": 7, "8+": float("inf")}
CHAIN_TYPES = ("speaker", "entity")
_SPEAKER_WORDS = {"我", "你", "您", "i", "me", "my", "you", "your"}


def ratio(counts: Counter[str], metric: str) -> float | None:
    """A score from 0 to 100, or None with nothing to count."""
    numerator, denominator = RATIOS[metric]
    return 100 * counts[numerator] / counts[denominator] if counts[denominator] else None


def chain_type(mentions: Sequence[Mention]) -> str:
    """A speaker's chain is named U or S, or is mostly "I" and "you"."""
    spoken = sum(mention.text.lower() in _SPEAKER_WORDS for mention in mentions)
    return "speaker" if mentions[0].chain in SPEAKER_CHAINS or 2 * spoken > len(mentions) else "entity"


def count(dialogue: Dialogue, results: Sequence["MentionResult"], corefer: Sequence[Sequence[bool]]) -> Counter[str]:
    """`corefer[i][j]` decides a pair of translated mentions. A pair with an untranslated mention fails."""
    mentions = dialogue.mentions
    counts = Counter({"dialogues": 1, "source_mentions": len(mentions)})
    for result in results:
        counts["translated_mentions"] += result.span is not None
        counts["correct_mentions"] += not result.flagged
        counts[f"verdict/{result.verdict}"] += 1
        if result.error:
            counts[f"error/{result.error}"] += 1
    for members in chains_of(mentions).values():
        kind = chain_type([mentions[index] for index in members])
        pairs = Counter(
            (
                mentions[first].zero or mentions[second].zero,
                mentions[second].utterance - mentions[first].utterance,
                bool(results[first].span and results[second].span and corefer[first][second]),
            )
            for first, second in combinations(members, 2)
        )
        for (zero, turns, kept), number in pairs.items():
            distance = next(name for name, most in DISTANCES.items() if turns <= most)
            for name in ("pairs", "zero_pairs" if zero else "overt_pairs", f"pairs/{distance}", f"pairs/{kind}"):
                counts[name] += number
                counts[f"consistent_{name}"] += number * kept
    translated = [index for index, result in enumerate(results) if result.span]
    merged = Counter(
        bool(corefer[one][other])
        for one, other in combinations(translated, 2)
        if mentions[one].chain != mentions[other].chain
    )
    counts.update(cross_chain_pairs=merged.total(), separated_pairs=merged[False])
    return +counts
