"""Intake, storage and rescoring, without a server."""

import json
import sys
import time

import pytest
import rescore
from leaderboard.baselines import read_baselines
from leaderboard.board import Board
from leaderboard.config import BASELINES, Limits
from leaderboard.records import Owner, Score
from leaderboard.views import Views

from ccs import ExternalError, InputError

ONE, TWO = Owner(id="1", name="one"), Owner(id="2", name="two")


@pytest.fixture
def file(mini, tmp_path):
    return str(mini.write(tmp_path / "mine.jsonl"))


def give_score(board, path, **changes):
    """The tests' submissions are the references, whose score is at hand."""
    board.store.update(path, score=board.row("mini", "Reference").score.model_copy(update=changes))


def edit(path, change):
    record = json.loads(path.read_text(encoding="utf-8"))
    change(record)
    path.write_text(json.dumps(record))


def test_a_name_is_never_part_of_a_path(make_board, file, tmp_path):
    path = make_board().intake.accept(ONE, file, "../../escape <b>", "mini")
    assert path.parent == tmp_path / "submissions" / "mini"
    assert "escape" not in path.name
    assert json.loads(path.read_bytes())["name"] == "../../escape <b>"


def test_a_score_in_the_file_is_not_taken(make_board, mini, tmp_path):
    rows = [
        {"id": item.id, "translation": item.references, "ccs": 100, "score": {"ccs": 100}} for item in mini.dialogues
    ]
    (tmp_path / "boast.json").write_text(json.dumps(rows), encoding="utf-16")
    record = json.loads(make_board().intake.accept(ONE, str(tmp_path / "boast.json"), "boast", "mini").read_bytes())
    assert (record["score"], record["format_version"]) == (None, 1)
    assert record["translations"] == {item.id: list(item.references) for item in mini.dialogues}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "  "}, "give the system a name"),
        ({"name": "x" * 81}, "limit is 80"),
        ({"name": "sil\u200bent"}, "U\\+200B"),
        ({"name": "ＳＩＬＥＮＴ"}, "is a baseline"),
        ({"corpus": "../mini"}, "choose from mini"),
        ({"paradigm": "best"}, "choose from s2s"),
        ({"file": None}, "choose a translation file"),
        ({"file": __file__}, "^test_board.py"),
    ],
)
def test_bad_submissions_are_refused_and_not_stored(make_board, file, tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        make_board().intake.accept(ONE, **{"file": file, "name": "mine", "corpus": "mini", **change})
    assert not (tmp_path / "submissions").exists()


def test_size_rate_and_queue_are_limited(make_board, file):
    with pytest.raises(InputError, match="the limit is 100"):
        make_board(upload_bytes=100).intake.accept(ONE, file, "a", "mini")
    board = make_board(submissions_per_hour=1, queue=2)
    first = board.intake.accept(ONE, file, "a", "mini")
    with pytest.raises(InputError, match="1 submissions an hour"):
        board.intake.accept(ONE, file, "b", "mini")
    board.intake.accept(TWO, file, "b", "mini")
    with pytest.raises(ExternalError, match="queue is full"):
        board.intake.accept(Owner(id="3", name="three"), file, "c", "mini")
    give_score(board, first)
    assert board.intake.accept(Owner(id="3", name="three"), file, "c", "mini").exists()


def test_only_the_owner_replaces_an_entry_and_the_old_one_stands_until_then(make_board, file):
    board = make_board()
    old = board.intake.accept(ONE, file, "Mine", "mini", model="old")
    for stranger in (TWO, Owner(id="9", name="one")):
        with pytest.raises(InputError, match="another user"):
            board.intake.accept(stranger, file, " mine", "mini")
    give_score(board, old)
    new = board.intake.accept(ONE, file, "Mine", "mini", model="new")
    board.store.archive_replaced()
    assert board.row("mini", "Mine").entry.model == "old"
    give_score(board, new)
    board.store.archive_replaced()
    assert [row.entry.model for row in make_board().rows("mini") if row.kind == "submission"] == ["new"]
    assert (old.parent / "replaced" / old.name).exists()


def test_damaged_records_leave_the_rest_standing(make_board, file):
    board = make_board()
    paths = {name: board.intake.accept(ONE, file, name, "mini") for name in ("good", "cut", "future", "bytes", "score")}
    for path in paths.values():
        give_score(board, path)
    paths["cut"].write_bytes(paths["cut"].read_bytes()[:300])
    paths["bytes"].write_bytes(b"\xff\0[")
    edit(paths["future"], lambda record: record.update(format_version=2))
    edit(paths["score"], lambda record: record["score"].update(metrics={"ccs": "high"}))
    board.store.refresh()
    assert {row.entry.name for row in board.rows("mini")} == {"Reference", "silent", "good"}
    assert "3 damaged records" in Views(board).standings("mini")["html"]
    assert board.worker.status(paths["score"]).state == "queued"


def test_a_hub_without_a_bucket_takes_no_submission(make_board, file, monkeypatch):
    monkeypatch.setenv("SYSTEM", "spaces")
    monkeypatch.delenv("CCS_SUBMISSIONS_DIR", raising=False)
    with pytest.raises(ExternalError, match="no bucket"):
        make_board().intake.accept(ONE, file, "a", "mini")


def test_without_upstream_text_the_shipped_board_stands(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("CCS_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("CCS_DATA_DIR", raising=False)
    board = Board(["challenge", "risawoz", "crosswoz"], tmp_path, BASELINES, Limits())
    views = Views(board)
    assert sum(len(board.rows(name)) for name in board.corpora) == len(read_baselines(BASELINES)) > 0
    catalogue = views.catalogue("challenge")
    assert "data-chain" in views.diff("challenge", catalogue["dialogues"][0]["id"], catalogue["systems"])
    with pytest.raises(ExternalError, match="CCS_DATA_DIR"):
        views.catalogue("risawoz")
    assert "The text of risawoz is missing" in views.standings("risawoz")["html"]


def test_a_shipped_score_holds_no_text(mini):
    shipped = read_baselines(mini.baselines)[0].score_path.read_text(encoding="utf-8")
    assert shipped.isascii()
    assert not any(turn in shipped for item in mini.dialogues for turn in item.references)


def test_spans_are_not_laid_over_other_text(make_board, own_mini):
    own_mini.write(own_mini.baselines / "silent.jsonl")
    with pytest.raises(ExternalError, match="rescored"):
        Views(make_board(own_mini)).diff("mini", own_mini.dialogues[0].id, ["silent"])


def outdate(board, setup, file):
    path = board.intake.accept(ONE, file, "mine", "mini")
    give_score(board, path, signature="earlier", metrics={"ccs": 1.0})
    edit(read_baselines(setup.baselines)[1].score_path, lambda record: record["score"].update(signature="earlier"))


def test_one_command_rescores_what_is_outdated(make_board, own_mini, file, scorer, monkeypatch, capsys):
    board = make_board(own_mini)
    outdate(board, own_mini, file)
    monkeypatch.setenv("CCS_SUBMISSIONS_DIR", str(board.store.folder))
    monkeypatch.setattr(sys, "argv", ["rescore.py", *map(str, own_mini.arguments)])
    monkeypatch.setattr(rescore, "Scorer", lambda **_: scorer)
    assert rescore.rescore() == 0
    assert capsys.readouterr().out.count("rescored") == 2
    after = make_board(own_mini)
    assert len(after.standings("mini")) == 1
    assert after.row("mini", "mine").value("ccs") == after.row("mini", "Reference").value("ccs")


def test_the_worker_outlives_a_failure_and_rescores_in_the_background(make_board, own_mini, file, scorer, monkeypatch):
    outdate(make_board(own_mini), own_mini, file)
    board, failures = make_board(own_mini), [ExternalError("no model")]
    assert len(board.standings("mini")) == 2

    def score(dialogues, texts):
        if failures:
            raise failures.pop()
        return Score.of(scorer.score(dialogues, texts))

    monkeypatch.setattr("leaderboard.worker._REFRESH_SECONDS", 0.05)
    monkeypatch.setattr(board.scorer, "signature", scorer.signature)
    monkeypatch.setattr(board.scorer, "score", score)
    board.start()
    deadline = time.monotonic() + 120
    while len(board.standings("mini")) > 1 and time.monotonic() < deadline:
        time.sleep(0.1)
    board.stop()
    assert [len(group) for group in board.standings("mini")] == [3]
    assert not failures
