import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccs.llm.asking import Unusable
from ccs.llm.replies import parse_dialogue, parse_run_on, parse_turn

LABELS, SOURCES = ("usr", "sys", "usr"), ("几点开？", "九点半。", "好的。")
TEXTS = ("When does it leave?", "At 9:30.", "OK.")


def lines(form="{label}: {text}", labels=LABELS, gap="\n"):
    pairs = enumerate(zip(labels, TEXTS, strict=True), 1)
    return gap.join(form.format(number=number, label=label, text=text) for number, (label, text) in pairs)


SOURCE_LINES = "\n".join(map("{}: {}".format, LABELS, SOURCES))
GOOD = {
    "plain": lines(),
    "preamble and remark": f"Sure! Here is the translation:\n\n{lines()}\n\nLet me know if you need more.",
    "remark with no gap": f"Translation:\n{lines()}\nAnything else I can do?",
    "note": f"{lines()}\n\nNote: 'it' is the train.",
    "fence": f"```text\n{lines()}\n```\nThe tone is casual.",
    "bold": lines("**{label}:** {text}"),
    "bold name": lines("**{label}**: {text}"),
    "bold line": lines("**{label}: {text}**"),
    "brackets": lines("<{label}> {text}"),
    "full-width colon": lines("{label}：{text}"),
    "numbered": lines("{number}. {label}: {text}"),
    "bullets": lines("- **{label}:** {text}", gap="\r\n\r\n"),
    "label on its own line": lines("{label}:\n{text}", gap="\n\n"),
    "heading": lines("**{label}**\n{text}", gap="\n\n"),
    "aliases": lines(labels=("Customer", "Agent", "Customer")),
    "renamed": "Here is the dialogue:\n" + lines(labels=("Passenger", "Clerk", "Passenger")) + "\n\nNote: done.",
    "half renamed": lines(labels=("User", "Receptionist", "User")),
    "reasoning": f"<think>\nusr: a draft\nsys: another\n</think>\n{lines()}",
    "reasoning opened in the prompt": f"usr: a draft\n</think>\n\n{lines()}",
    "source repeated": f"{SOURCE_LINES}\n\n{lines()}",
    "wrapped": lines().replace("does it", "does\nit"),
}
BAD = {
    "empty": "",
    "merged": "usr: When does it leave? At 9:30.\nusr: OK.",
    "merged on one line": "usr: When does it leave? sys: At 9:30.\nusr: OK.",
    "lost": "usr: When does it leave?\nsys: At 9:30.",
    "lost, with a note": "A: When does it leave?\nB: At 9:30.\nNote: OK.",
    "extra": lines() + "\nsys: Goodbye.",
    "swapped": lines(labels=("sys", "usr", "sys")),
    "swapped aliases": lines(labels=("Agent", "Customer", "Agent")),
    "renamed unevenly": lines(labels=("A", "B", "B")),
    "no labels": lines("{text}"),
    "blank turn": "usr: When does it leave? At 9:30.\nsys:\nusr: OK.",
    "dots for a turn": "usr: When does it leave? At 9:30.\nsys: ...\nusr: OK.",
    "pointer for a turn": "usr: When does it leave? At 9:30.\nsys: (see above)\nusr: OK.",
    "only reasoning": f"<think>\n{lines()}",
    "two versions": f"{lines()}\n\nOr:\n{lines()}",
}


@pytest.mark.parametrize("reply", GOOD.values(), ids=GOOD)
def test_decorated_replies_give_the_same_turns(reply):
    assert parse_dialogue(reply, LABELS, SOURCES) == TEXTS


@pytest.mark.parametrize("reply", BAD.values(), ids=BAD)
def test_replies_that_could_shift_a_turn_are_refused(reply):
    with pytest.raises(Unusable):
        parse_dialogue(reply, LABELS, SOURCES)


def test_translated_names_are_matched_by_their_pattern():
    reply = lines(labels=("Zhang San", "Li Si", "Zhang San"))
    assert parse_dialogue(reply, ("张三", "李四", "张三"), SOURCES) == TEXTS


def test_a_turn_that_sounds_like_a_remark_is_kept():
    reply = "sys: Note: it is closed.\nsys: Let me know if you need anything."
    expected = ("Note: it is closed.", "Let me know if you need anything.")
    assert parse_dialogue(reply, ("sys", "sys"), ("注意：关门了。", "有需要告诉我。")) == expected


def test_a_last_turn_on_two_lines_keeps_both():
    assert parse_dialogue("usr: Thanks.\nGoodbye.\n\nDone!", ["usr"], ["谢谢。再见。"]) == ("Thanks. Goodbye.",)


@given(st.lists(st.sampled_from(["usr", "sys", "王芳"]), min_size=2, max_size=9), st.data())
def test_losing_or_doubling_any_line_is_noticed(labels, data):
    sources, texts = ["好。"] * len(labels), tuple(f"Turn number {index}." for index in range(len(labels)))
    whole = list(map("{}: {}".format, labels, texts))
    assert parse_dialogue("\n".join(whole), labels, sources) == texts
    index = data.draw(st.integers(0, len(labels) - 1))
    for damaged in (whole[:index] + whole[index + 1 :], whole[: index + 1] + whole[index:]):
        with pytest.raises(Unusable):
            parse_dialogue("\n".join(damaged), labels, sources)


def test_a_translation_model_s_single_line_is_split_at_its_labels():
    assert parse_run_on(lines(labels=("Usr", "System", "usr"), gap=" "), LABELS, SOURCES) == TEXTS
    with pytest.raises(Unusable):
        parse_run_on("When does it leave? sys: At 9:30. usr: OK.", LABELS, SOURCES)


@pytest.mark.parametrize(
    "reply",
    [
        "At 9:30.",
        "sys: At 9:30.",
        '"At 9:30."',
        "Sure!\n\nAt 9:30.",
        "In English, that would be:\nAt 9:30.",
        "**English:** At 9:30.",
        "Here is the translation: At 9:30.",
        "Sure, here is the translation:\n\nAt 9:30.\n\nI hope this helps!",
        "```\nAt 9:30.\n```",
        "<think>half past nine</think>At 9:30.",
        "九点半。\n=> At 9:30.",
    ],
)
def test_one_turn_is_unwrapped(reply):
    assert parse_turn(reply, "sys", LABELS, "九点半。", "en") == "At 9:30."


@pytest.mark.parametrize(
    "reply", ["", "usr: When does it leave?", lines(), "<think>at nine", "Here is the translation:"]
)
def test_one_turn_must_be_that_turn(reply):
    with pytest.raises(Unusable):
        parse_turn(reply, "sys", LABELS, "九点半。", "en")


def test_a_turn_that_says_sure_keeps_it():
    assert parse_turn("Sure.\nAt 9:30.", "sys", LABELS, "好的。九点半。", "en") == "Sure. At 9:30."
    assert parse_turn("Sure.\n\nI hope this helps!", "sys", LABELS, "当然可以。", "en") == "Sure."


def test_a_turn_s_own_colon_and_quotes_stay():
    assert parse_turn("Customer service: 12345.", "sys", LABELS, "客服：12345。", "en") == "Customer service: 12345."
    assert parse_turn('"Hero"', "sys", LABELS, "“英雄”", "en") == '"Hero"'
