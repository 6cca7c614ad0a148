import pytest

from ccs import load_corpus


@pytest.fixture
def marked(tmp_path):
    """Dialogues from the guide's markup, which is saved under `name`."""

    def load(text, name="corpus.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load_corpus(tmp_path / name)

    return load
