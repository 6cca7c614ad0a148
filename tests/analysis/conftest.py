import pytest


@pytest.fixture
def project():
    """Write one MMAX2 document, laid out as the tool's own wizard does. A markable is its attributes' text."""

    def write(folder, name, sentences, markables):
        words, spans = [], []
        for sentence in sentences:
            spans.append(f"word_{len(words) + 1}..word_{len(words) + len(sentence.split())}")
            words += sentence.split()

        def level(rows):
            body = "".join(f'<markable id="markable_{number}" {row}/>\n' for number, row in enumerate(rows))
            return f'<markables xmlns="www.eml.org/NameSpaces/coref">\n{body}</markables>'

        body = "".join(f'<word id="word_{number}">{word}</word>\n' for number, word in enumerate(words, 1))
        files = {
            f"{name}.mmax": f"<mmax_project><words>{name}_words.xml</words></mmax_project>",
            f"Basedata/{name}_words.xml": f'<!DOCTYPE words SYSTEM "words.dtd">\n<words>\n{body}</words>',
            f"Markables/{name}_sentence_level.xml": level(f'span="{span}"' for span in reversed(spans)),
            f"Markables/{name}_coref_level.xml": level(markables),
        }
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n', encoding="utf-8")
        return folder

    return write


@pytest.fixture
def study(tmp_path, project):
    """An English source, its German reference, and a system's German with three errors marked."""

    def marks(*rows):
        return [f'span="{span}" coref_class="{chain}" {rest}' for span, chain, rest in rows]

    noun, pronoun = 'mention="np" nptype="antecedent"', 'mention="pronoun" type="anaphoric"'
    chain = [("word_1..word_2", "set_1", noun), ("word_5", "set_1", pronoun)]
    project(tmp_path / "EN", "a", ["The lamp fell .", "It broke .", "Rain came ."], marks(*chain))
    project(tmp_path / "DE", "a", ["Die Lampe fiel .", "Sie zerbrach .", "Dann kam Regen ."], marks(*chain))
    project(
        tmp_path / "S1",
        "a",
        ["Die Lampe fiel .", "Es zerbrach daran .", "Dann kam Rogen ."],
        marks(
            chain[0],
            ("word_5", "set_1", f'{pronoun} error="Gender"'),
            ("word_7", "set_1", f'{pronoun} error="other" own_error="=addition"'),
            ("word_11", "empty", f'{noun} error="spelling_error"'),
        ),
    )
    return tmp_path
