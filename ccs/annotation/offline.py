"""Zero pronouns, mentions and chains from the shipped model, in Chinese or English and with no network."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ccs._version import __version__
from ccs.annotation.chains import Side, renumbered, with_labels
from ccs.annotation.passages import Passage, language_warnings
from ccs.corpus.types import Dialogue, Mention
from ccs.errors import ExternalError
from ccs.files import StrPath, cache_dir, write_text
from ccs.scoring.checkpoints import SHIPPED, Checkpoint
from ccs.scoring.settings import Runtime, Settings

if TYPE_CHECKING:
    from ccs.annotation.resolver import Resolver

logger = logging.getLogger(__name__)

_CHUNK_CHARACTERS = 20_000


class _LabelCache:
    """One file for each passage and model. An entry starts with its checksum, and a damaged one counts as missing."""

    def __init__(self, model: str) -> None:
        self._model, self._writable = model, True

    def _path(self, passage: Passage) -> Path:
        key = passage.digest(self._model)
        return cache_dir() / "labels" / key[:2] / key[2:]

    def get(self, passage: Passage) -> Sequence[Mention] | None:
        try:
            checksum, _, body = self._path(passage).read_bytes().partition(b" ")
        except OSError:
            return None
        intact = checksum == hashlib.sha256(body).hexdigest().encode()
        return [Mention(*row) for row in json.loads(body)] if intact else None

    def put(self, passage: Passage, mentions: Iterable[Mention]) -> None:
        body = json.dumps([(item.chain, item.utterance, *item.span, item.text, item.zero) for item in mentions])
        try:
            if self._writable:
                write_text(self._path(passage), f"{hashlib.sha256(body.encode()).hexdigest()} {body}")
        except ExternalError as error:
            self._writable = False
            logger.warning("labels are not cached: %s", error)


def _chunks(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    chunk, room = [], _CHUNK_CHARACTERS
    for passage in passages:
        chunk.append(passage)
        room -= sum(map(len, passage.texts)) + len(passage.texts)
        if room <= 0:
            yield chunk
            chunk, room = [], _CHUNK_CHARACTERS
    yield from [chunk] if chunk else []


class Annotator:
    """Keeps its model between calls. Of `settings` it uses the device, precision, batch size and cache."""

    def __init__(self, model: StrPath | None = None, settings: Settings | None = None) -> None:
        self._checkpoint = Checkpoint.open(model or SHIPPED / "annotator", "annotator")
        self._settings = settings or Settings()
        # The last call's labels, so that scoring several systems annotates once even with no cache.
        self._last: dict[Passage, Sequence[Mention]] = {}

    @property
    def name(self) -> str:
        """What its labels record as `labelled_by`."""
        return f"offline-{self._checkpoint.digest}"

    @cached_property
    def _runtime(self) -> Runtime:
        return Runtime.choose(self._settings)

    @cached_property
    def _resolver(self) -> "Resolver":
        from ccs.annotation.resolver import Resolver

        return Resolver(self._checkpoint, self._runtime)

    def annotate(
        self,
        dialogues: Iterable[Dialogue],
        side: Side = "source",
        progress: Callable[[int, int], None] | None = None,
    ) -> list[Dialogue]:
        """The dialogues with new labels on that side, in place of any that it had."""
        dialogues = list(dialogues)
        passages = [Passage.of(dialogue, side) for dialogue in dialogues]
        found = self._last
        if not found.keys() >= set(passages):
            for warning in language_warnings(passages, self._checkpoint.settings["languages"]):
                logger.warning("%s", warning)
            found = self._last = self._mentions(list(dict.fromkeys(passages)), progress or (lambda done, total: None))
        return [
            with_labels(dialogue, found[passage], self.name, side)
            for dialogue, passage in zip(dialogues, passages, strict=True)
        ]

    def _mentions(
        self, passages: Sequence[Passage], progress: Callable[[int, int], None]
    ) -> dict[Passage, Sequence[Mention]]:
        cache = _LabelCache(f"{__version__}|{self.name}|{self._runtime.precision}") if self._settings.cache else None
        found = {item: known for item in passages if cache and (known := cache.get(item)) is not None}
        progress(len(found), len(passages))
        for chunk in _chunks([passage for passage in passages if passage not in found]):
            for passage, mentions in zip(chunk, self._resolver.resolve(chunk), strict=True):
                found[passage] = renumbered(mentions)
                if cache:
                    cache.put(passage, found[passage])
            progress(len(found), len(passages))
        return found


def annotate(dialogues: Iterable[Dialogue], side: Side = "source") -> list[Dialogue]:
    """Label with the shipped model: `mentions` for the source, `reference_mentions` for the reference."""
    return Annotator().annotate(dialogues, side)
