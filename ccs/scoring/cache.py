"""Results on disk, keyed by all that they depend on. One file an entry, so processes need no lock."""

import hashlib
import json
import logging
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ccs.corpus.rows import source_hash
from ccs.corpus.types import Dialogue
from ccs.scoring.results import DialogueResult

logger = logging.getLogger(__name__)


class ResultCache:
    def __init__(self, folder: Path, models: str) -> None:
        self._folder, self._models, self._writable = folder, models, True

    def _path(self, dialogue: Dialogue, translation: Sequence[str]) -> Path:
        key = hashlib.sha256(json.dumps([self._models, source_hash(dialogue), translation]).encode()).hexdigest()
        return self._folder / key[:2] / key[2:]

    @staticmethod
    def _checksum(path: Path, body: bytes) -> bytes:
        return hashlib.sha256(path.name.encode() + body).hexdigest().encode()

    def get(self, dialogue: Dialogue, translation: Sequence[str]) -> DialogueResult | None:
        """None for an entry that is missing or damaged."""
        path = self._path(dialogue, translation)
        try:
            checksum, _, body = path.read_bytes().partition(b"\n")
        except OSError:
            return None
        return DialogueResult.from_json(json.loads(body)) if checksum == self._checksum(path, body) else None

    def put(self, dialogue: Dialogue, translation: Sequence[str], result: DialogueResult) -> None:
        """A cache that cannot be written costs time, not the result."""
        if not self._writable:
            return
        path, body = self._path(dialogue, translation), json.dumps(result.to_json()).encode()
        temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary.write_bytes(self._checksum(path, body) + b"\n" + body)
            temporary.replace(path)
        except OSError as error:
            with suppress(OSError):
                temporary.unlink()
            self._writable = False
            logger.warning("%s: results are not cached: %s", self._folder, error.strerror)
