import pytest

from ccs import load_corpus


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file of that name."""

    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda name, content: load_corpus(saved(name, content))
