"""A corpus by name or from a file."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ccs.corpus.builtin import CORPORA, load_builtin, splits_of
from ccs.corpus.rows import dialogue_to_row, dialogues_from_rows
from ccs.corpus.types import Dialogue
from ccs.errors import InputError
from ccs.files import StrPath, atomic_path, decode, parse_json_rows, read_bytes, write_json_lines

if TYPE_CHECKING:
    import datasets

DEFAULT_SPLIT = "test"


def _parquet_rows(data: bytes, name: str) -> list[tuple[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        rows = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False).to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name}: not a readable Parquet file: {error}") from error
    return [(f"{name}, row {number}", row) for number, row in enumerate(rows, 1)]


def read_corpus(path: StrPath) -> list[Dialogue]:
    """JSON Lines, a JSON array or Parquet, told apart by content."""
    data, name = read_bytes(path), str(path)
    rows = _parquet_rows(data, name) if data.startswith(b"PAR1") else parse_json_rows(decode(data, name), name)
    if not rows:
        raise InputError(f"{path}: holds no dialogue")
    return dialogues_from_rows(rows)


def _arrow_table(dialogues: Iterable[Dialogue], name: StrPath) -> Any:
    import pyarrow as pa

    try:
        # As one struct array, so that the columns are those of all rows and not of the first.
        return pa.Table.from_struct_array(pa.array([dialogue_to_row(dialogue) for dialogue in dialogues]))
    except pa.ArrowException as error:
        raise InputError(
            f"{name}: a field's type differs between rows, which only JSON Lines can hold: {error}"
        ) from error


def write_corpus(path: StrPath, dialogues: Iterable[Dialogue]) -> None:
    """Parquet for a name that ends in `.parquet`, otherwise JSON Lines."""
    if Path(path).suffix.lower() != ".parquet":
        write_json_lines(path, map(dialogue_to_row, dialogues))
        return
    import pyarrow.parquet as pq

    table = _arrow_table(dialogues, path)
    with atomic_path(path) as temporary:
        pq.write_table(table, temporary)


def load_corpus(corpus: StrPath, split: str | None = None) -> list[Dialogue]:
    """A built-in corpus's split (`test` by default), or all of a file."""
    if isinstance(corpus, str) and corpus in CORPORA:
        return load_builtin(corpus, split or DEFAULT_SPLIT)
    if not Path(corpus).exists():
        raise InputError(f"{corpus}: is neither a file nor a built-in corpus ({', '.join(CORPORA)})")
    return read_corpus(corpus)


def _features(table: Any) -> "datasets.Features":
    """The table's own features, with the contract's types where a column holds only nulls."""
    from datasets import Features, List, Value

    features = Features.from_arrow_schema(table.schema)
    text, number = Value("string"), Value("int64")
    mention = {
        "chain": text,
        "utterance": number,
        "start": number,
        "end": number,
        "text": text,
        "zero": Value("bool"),
        "error": text,
    }
    for column, known in (("utterances", {"reference": text}), ("mentions", mention), ("reference_mentions", mention)):
        found = getattr(features[column], "feature", None)
        features[column] = List((found if isinstance(found, dict) else {}) | known)
    features["domains"] = List(text)
    return features


def load_dataset(name: StrPath, split: str | None = None) -> "datasets.DatasetDict | datasets.Dataset":
    """A built-in corpus or a corpus file as `datasets` rows: one split, or all of them if `split` is None."""
    from datasets import Dataset, DatasetDict

    if split is not None:
        dialogues = load_corpus(name, split)
        table = _arrow_table(dialogues, name)
        return Dataset.from_dict(table.to_pydict(), features=_features(table))
    splits = (DEFAULT_SPLIT,) if name not in CORPORA and Path(name).exists() else splits_of(str(name))
    return DatasetDict({part: load_dataset(name, part) for part in splits})
