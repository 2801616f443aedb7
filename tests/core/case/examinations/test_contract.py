"""What every examination must do, and that a new one needs nothing but its module and its line in the registry."""

import json
import re
import runpy
import shutil
from pathlib import Path

import pytest

from grainscope.case import Case, Question, State, Weight, add_files, open_items
from grainscope.case.examinations import registry
from grainscope.case.examinations.contract import Scope
from grainscope.case.handover.bag import unpack
from grainscope.case.handover.checking import check_case
from grainscope.case.storage.kinds import KINDS
from grainscope.case.storage.schema import FORMAT
from grainscope.report import export_report
from grainscope_app.cli import main
from tests.cases import DETAILS, REVIEWER, tamper
from tests.core.report.reading import needs_poppler, text_of
from tests.shots import file_of, scene, shot

ROOT = Path(__file__).parents[4]
ACCUSING = re.compile(r"\b(authentic|genuine|clean|fake|forged|probability of)\b", re.IGNORECASE)


@pytest.fixture(scope="module", params=range(1, FORMAT + 1))
def kept(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    bag = unpack(ROOT / f"tests/fixtures/case-format-{request.param}.zip", folder / "bag")
    with Case.open(shutil.copytree(bag / "data", folder / "case")) as case:
        yield case


@pytest.mark.parametrize("examination", registry.EXAMINATIONS, ids=lambda each: each.key)
def test_an_examination_only_reads_and_says_the_same_of_one_exhibit_as_of_all(examination, kept):
    head, scope = kept.log.head(), Scope(kept)
    points, reviewable = list(examination.points(scope)), list(examination.reviewable(scope))
    for exhibit in kept.exhibits.labels():
        alone = Scope(kept, [exhibit])
        assert [each for own, each in examination.points(alone) if own == exhibit] == [
            each for own, each in points if own == exhibit
        ]
        assert [each for each in examination.reviewable(alone) if each.subject.exhibit == exhibit] == [
            each for each in reviewable if each.subject.exhibit == exhibit
        ]
    for _, point in points:
        assert 0 < len(point.brief) <= 40
        assert point.sentence.endswith((".", ".”"))
        assert not ACCUSING.search(point.words)
        assert point.rates().endswith(".")
        assert point.weight > Weight.MATCH or point.state is State.FOUND
        for kind, key in point.records:
            assert kind in ("run", "description") or kept.records.get(kind, key)
    assert all(each.words and each.key for each in examination.still_open(scope))
    assert kept.log.head() == head


def test_every_stored_kind_is_declared_and_documented(kept):
    stored = {kind for (kind,) in kept.ledger.query("SELECT DISTINCT kind FROM revisions")}
    assert stored <= KINDS.keys()
    documented = (ROOT / "docs/case-format.md").read_text("utf-8")
    assert [kind for kind in KINDS if f"`{kind}`" not in documented] == []
    assert {other for kind in KINDS.values() for other in kind.rests_on} <= KINDS.keys()


@pytest.fixture
def toy(monkeypatch):
    module = runpy.run_path(str(Path(__file__).with_name("toy.py")))
    registry.EXAMINATIONS.append(module["Toy"]())
    yield
    registry.EXAMINATIONS.pop()
    del KINDS[module["COUNT"]]


@needs_poppler
def test_a_new_examination_is_stored_logged_verified_replayed_reviewed_and_summarised(toy, tmp_path, capsys):
    data = file_of(shot(scene(1, (96, 128))))
    (tmp_path / "odd.jpg").write_bytes(data + b"\0" * (1 - len(data) % 2))
    with Case.create(folder := tmp_path / "case", DETAILS) as case:
        add_files(case, [tmp_path / "odd.jpg"])
        registry.follow_up(case)
        assert "Bytes of E1 counted" in [entry.summary for entry in case.log.entries()]
        check = check_case(case, with_replay=True)
        assert check.holds
        assert [each.statement for each in check.replayed] == ["A count of bytes on E1 (odd.jpg): reproduced."]

    assert main(["case", "people", str(folder), "--add", REVIEWER]) == 0
    review = "E1", "disagree", "It is even.", "--record", "byte-count-1", "--as", REVIEWER
    assert main(["case", "review", str(folder), *review]) == 0
    capsys.readouterr()
    assert main(["case", "list", str(folder), "--json"]) == 0
    statement = json.loads(capsys.readouterr().out)[0]["answers"][Question.HISTORY]["statement"]
    assert statement == "The file has an odd number of bytes. Half of all files have."

    with Case.open(folder) as case:
        assert "A reviewer disagrees: E1." in [each.words for each in open_items(case)]
        export_report(case, tmp_path / "report.pdf")
        text = text_of(tmp_path / "report.pdf")
        assert statement in text
        assert "disagrees with a count of bytes" in text
        case.records.add("byte_count", {"bytes": 1}, "Miscounted", exhibit=1, key="1")
        assert "There were 1 bytes" in check_case(case, with_replay=True).replayed[0].statement
    tamper(folder, "UPDATE revisions SET body = '{\"bytes\": 2}' WHERE kind = 'byte_count'")
    with Case.open(folder) as case:
        assert "The record of a count of bytes on E1" in check_case(case).integrity.problems[0]
