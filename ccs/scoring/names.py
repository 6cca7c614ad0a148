"""Does a chain spell its name one way?"""

from collections.abc import Sequence

from ccs.corpus.types import Dialogue, Span, chains_of
from ccs.scoring.text import fold_source, split_words

_POINTING = tuple("这那该此本我你您他她它咱")
_NO_NAME = set(
    "i me my we us our you your he him his she her it its they them their this that these those here there".split()
)
_FILLER = {"the", "a", "an", "of", "and", "'s"}


def _name_words(source: str, rendering: str) -> frozenset[str]:
    """Empty unless both sides could be a name."""
    words = [word for word in split_words(rendering).words if word[0].isalnum()]
    described = len(words) == 2 and words[0] == "the"
    if len(source) < 2 or source.startswith(_POINTING) or not words or words[0] in _NO_NAME or described:
        return frozenset()
    return frozenset(words) - _FILLER


def _agree(one: frozenset[str], other: frozenset[str]) -> bool:
    """A shortened name agrees with the full one, and so does one that is spaced differently."""
    return one <= other or other <= one or sorted("".join(one)) == sorted("".join(other))


def name_disagreement(dialogue: Dialogue, texts: Sequence[str], spans: Sequence[Span | None]) -> list[float]:
    """For each mention, the share of its name's other renderings that differ. A tie blames the later one more."""
    shares = [0.0] * len(spans)
    for members in chains_of(dialogue.mentions).values():
        names = []
        for index in members:
            mention, span = dialogue.mentions[index], spans[index]
            source = fold_source(mention.text)
            if span and (words := _name_words(source, texts[mention.utterance][slice(*span)])):
                names.append((index, source, words))
        for position, (index, source, words) in enumerate(names):
            votes = [
                not _agree(words, theirs)
                for other, name, theirs in names
                if other != index and (name in source or source in name)
            ]
            if votes and 2 * sum(votes) > len(votes):
                shares[index] = sum(votes) / len(votes) * (0.6 if position == 0 and len(votes) == 1 else 1.0)
    return shares
