import shutil

import pytest

from grainscope.case import Altered, Case, Note
from grainscope.case.handover.bag import pack, unpack
from grainscope.case.handover.verification import verify
from grainscope.case.storage import database
from tests.cases import DETAILS, flip_a_byte


def test_a_record_keeps_its_history_and_its_maker(case):
    first = case.records.add("shadow_marks", {"pairs": [[1, 2]]}, "Marks on E1", exhibit=1, key="1")
    second = case.records.add("shadow_marks", {"pairs": []}, "Marks on E1", exhibit=1, key="1")
    other = case.records.add("shadow_marks", {}, "Marks on E2", exhibit=2)
    assert case.records.get("shadow_marks", "1") == second
    assert case.records.history("shadow_marks", "1") == [first, second]
    assert (case.records.all("shadow_marks"), case.records.all("shadow_marks", 2)) == ([second, other], [other])
    assert (first.facts, first.person) == ({"pairs": [[1, 2]]}, DETAILS.examiner)


def test_attachments_are_verified_and_packed(case, tmp_path):
    record = case.records.add("overlay", {}, "An overlay", exhibit=1, files={"mask.png": b"mask", "maps.npz": b"maps"})
    pack(case, tmp_path / "bag.zip")
    with Case.open(unpack(tmp_path / "bag.zip", tmp_path / "bag")) as packed:
        assert packed.records.read(packed.records.all("overlay")[0], "maps.npz") == b"maps"
    flip_a_byte(case.folder / record.files["mask.png"])
    assert verify(case).problems[0].startswith("The file mask.png of an overlay on E1 (one.png) has changed")
    with pytest.raises(Altered):
        case.records.read(record, "mask.png")


def test_a_batch_is_one_commit_and_is_announced_after_it(case, monkeypatch):
    connect, commits, heard = database._connect_to, [], []
    monkeypatch.setattr(database, "_connect_to", lambda folder: commits.append(folder) or connect(folder))
    case.subscribe(heard.append)
    with case.batch():
        for number in range(50):
            case.records.add("remark", {"number": number}, "A remark")
        assert (len(case.records.all("remark")), heard) == (50, [])
    assert (len(commits), len(heard)) == (1, 1)
    assert verify(case).log_hash == case.log.head()[1]


def test_a_batch_that_fails_leaves_nothing(case):
    def fail():
        with case.batch():
            case.records.add("remark", {}, "A remark")
            raise KeyboardInterrupt

    head = case.log.head()
    with pytest.raises(KeyboardInterrupt):
        fail()
    assert (case.records.all("remark"), case.log.head(), verify(case).log_hash) == ([], head, head[1])


def test_a_case_under_a_very_long_path_can_be_worked_on(case, tmp_path):
    folder = shutil.copytree(case.folder, tmp_path.joinpath(*["long " * 20 + "name"] * 6))
    with Case.open(folder) as deep:
        deep.notes.save(Note(1, text="Far down"))
        assert not verify(deep).problems
    with Case.open(shutil.copytree(folder, tmp_path / "back")) as back:
        assert back.notes.of(1)[0].text == "Far down"


def test_a_network_path_names_no_host_to_sqlite():
    assert database.address(r"\\server\cases\1 #?.sqlite") == "file:%5C%5Cserver%5Ccases%5C1%20%23%3F.sqlite?mode=rw"
