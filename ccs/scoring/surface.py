"""d-BLEU and chrF from sacrebleu, with each dialogue as one segment."""

from collections.abc import Sequence
from typing import Any

from ccs.corpus.types import Dialogue


def surface_scores(dialogues: Sequence[Dialogue], translations: Sequence[Sequence[str]]) -> dict[str, Any]:
    """All None unless every utterance has a reference."""
    if any(dialogue.references is None for dialogue in dialogues):
        return dict.fromkeys(("d_bleu", "d_bleu_signature", "chrf", "chrf_signature"))
    from sacrebleu.metrics import BLEU, CHRF

    scores: dict[str, Any] = {}
    # sacrebleu's own choice for Japanese and Korean needs MeCab; the signature names the tokenizer.
    tokenizer = {"zh": "zh", "ja": "char", "ko": "char"}.get(dialogues[0].languages[1][:2], "13a")
    bleu = BLEU(tokenize=tokenizer, force=True)
    for name, metric in (("d_bleu", bleu), ("chrf", CHRF())):
        # `corpus_score` would hold every reference's n-grams at once: gigabytes for a large corpus.
        statistics = [
            metric._extract_corpus_statistics([" ".join(turns)], [[" ".join(dialogue.references or ())]])[0]
            for dialogue, turns in zip(dialogues, translations, strict=True)
        ]
        scores[name] = min(metric._aggregate_and_compute(statistics).score, 100.0)
        scores[f"{name}_signature"] = str(metric.get_signature())
    return scores
