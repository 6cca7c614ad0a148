"""Projection: from each source mention to its words in the translation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ccs.corpus.types import Dialogue, Span
from ccs.errors import ExternalError
from ccs.scoring.checkpoints import SETTINGS, SHIPPED, Checkpoint, model_file
from ccs.scoring.settings import AWESOME_ALIGN, TUNED, Runtime, Settings

MBERT = "google-bert/bert-base-multilingual-cased"


@dataclass(frozen=True, slots=True)
class Projected:
    """`absent` is the probability of no rendering. Only a reader gives `classes`: "correct" and each error."""

    span: Span | None = None
    absent: float = 1.0
    classes: Mapping[str, float] | None = None


class Projector(Protocol):
    def project(self, dialogues: Sequence[Dialogue], translations: Sequence[Sequence[str]]) -> list[list[Projected]]:
        """For each dialogue, one result for each of its mentions."""


def find_projector(name: str) -> Checkpoint | str:
    """A reader's checkpoint, or the name of a model to align with."""
    if name in (TUNED, AWESOME_ALIGN):
        return Checkpoint.open(SHIPPED / "reader", "reader") if name == TUNED else MBERT
    if Path(name, SETTINGS).is_file():
        return Checkpoint.open(name, "reader")
    try:
        model_file(name, "config.json")
    except ExternalError as error:
        try:
            return Checkpoint.open(name, "reader")
        except ExternalError:
            raise ExternalError(
                f"{error} (a projector is {TUNED}, {AWESOME_ALIGN}, a folder or a Hub model)"
            ) from error
    return name


def load_projector(found: Checkpoint | str, runtime: Runtime) -> Projector:
    if isinstance(found, Checkpoint):
        from ccs.scoring.reader import MentionReader

        return MentionReader(found, runtime)
    from ccs.scoring.aligned_projector import AlignedProjector

    return AlignedProjector(found, runtime)


def project_references(dialogues: Sequence[Dialogue], name: str = TUNED) -> list[list[Span | None]]:
    """Each source mention's span in its dialogue's reference."""
    projector = load_projector(find_projector(name), Runtime.choose(Settings()))
    found = projector.project(dialogues, [dialogue.references or () for dialogue in dialogues])
    return [[projected.span for projected in mentions] for mentions in found]
