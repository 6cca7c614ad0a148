"""From a corpus to the rows of a translation file, for `ccs translate` and `ccs run`."""

import logging
from collections.abc import Sequence
from typing import Any

from ccs.analysis.enrichment import enriched_dialogue
from ccs.corpus.types import Dialogue
from ccs.llm.client import Client
from ccs.llm.translator import TranslationSettings, log_shortfalls, translate
from ccs.scoring.scorer import Progress

logger = logging.getLogger(__name__)


def with_labels(dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    """The dialogues, with chains from the offline annotator for those that have no labels."""
    unlabelled = [dialogue for dialogue in dialogues if not dialogue.labelled]
    if not unlabelled:
        return list(dialogues)
    from ccs.annotation.offline import annotate

    logger.info("%d dialogues have no labels; the offline annotator finds their chains", len(unlabelled))
    annotated = iter(annotate(unlabelled))
    return [dialogue if dialogue.labelled else next(annotated) for dialogue in dialogues]


def enriched(dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    return [enriched_dialogue(dialogue) for dialogue in with_labels(dialogues)]


def is_marked_oracle(dialogue: Dialogue) -> bool:
    """Whether the source carries hints from labelled chains, from `enriched` or from `ccs enrich`."""
    return dialogue.extra.get("enrichment") == "oracle"


def translated_rows(
    dialogues: Sequence[Dialogue], client: Client, settings: TranslationSettings, progress: Progress | None = None
) -> list[dict[str, Any]]:
    name = client.backend.name
    translations = translate(dialogues, client, settings, progress)
    log_shortfalls(name, translations)
    if any(map(is_marked_oracle, dialogues)):
        logger.warning("%s: the source was enriched from labelled chains, so the output is marked as oracle", name)
    return [
        translation.row(
            dialogue,
            model=name,
            paradigm=settings.paradigm,
            enriched="enrichment" in dialogue.extra,
            oracle=is_marked_oracle(dialogue),
        )
        for dialogue, translation in zip(dialogues, translations, strict=True)
    ]
