import csv
import io
import json

import pytest

from grainscope.case import Case
from grainscope_app.cli import main
from tests.cases import new_case, write_key, write_photo


def grainscope(*arguments):
    return main(["case", *map(str, arguments)])


@pytest.fixture
def folder(tmp_path):
    with new_case(tmp_path, ("one.png", "a,b.png")) as case:
        return case.folder


def test_from_a_new_case_to_a_verified_hand_over(tmp_path, capsys):
    folder, photos = tmp_path / "case", tmp_path / "photos"
    write_photo(photos / "=1+1.jpg")
    write_photo(photos / "[red]\u202e.png", 1)
    (photos / "letter.txt").write_text("Dear reader")
    assert grainscope("new", folder, "--number", "17", "--examiner", "Demo examiner") == 0
    assert grainscope("add", folder, photos, "--from", "Evidence store") == 0
    said = capsys.readouterr()
    assert "[red][U+202E].png" in said.out
    assert "skipped, not an image" in said.err
    assert grainscope("run", folder) == grainscope("run", folder) == 0
    assert "No exhibit is waiting" in capsys.readouterr().err
    assert grainscope("list", folder, "--json") == 0
    listed = json.loads(capsys.readouterr().out)
    assert [each["name"] for each in listed] == ["=1+1.jpg", "[red]\u202e.png"]
    assert all(len(each["sha256"]) == 64 and each["outcome"] != "pending" for each in listed)
    assert grainscope("list", folder, "--csv") == 0
    assert next(csv.DictReader(io.StringIO(capsys.readouterr().out)))["name"] == "'=1+1.jpg"
    assert grainscope("custody", folder, "--from", "Laboratory", "--to", "Court", "--when", "Monday") == 0
    assert grainscope("report", folder, "--out", tmp_path / "report.pdf") == 0
    assert grainscope("pack", folder, "--out", tmp_path / "bag.zip") == 0
    assert grainscope("verify", tmp_path / "bag.zip", "--replay") == 0
    assert "Reproduced 2 of 2 results, 2 with identical masks." in capsys.readouterr().out
    assert grainscope("log", folder) == grainscope("list", folder) == 0
    assert "The case passed from Laboratory to Court" in capsys.readouterr().out


def test_a_bad_file_gives_status_1_and_the_others_are_still_done(folder, tmp_path, capsys):
    (tmp_path / "empty.jpg").touch()
    assert grainscope("add", folder, tmp_path / "absent.jpg", tmp_path / "empty.jpg") == 1
    assert grainscope("run", folder, "--detectors", "park") == 1
    said = capsys.readouterr()
    assert said.out.count("uncalibrated") == 2
    assert "absent.jpg: The file cannot be opened" in said.err
    assert "E3 (empty.jpg): " in said.err
    assert grainscope("report", folder, "--out", tmp_path / "report.pdf") == 0


@pytest.mark.parametrize(("chosen", "ids"), [("a,b.png", [2]), ("e2, one.png", [2, 1]), ("1,1", [1])])
def test_exhibits_are_chosen_by_label_or_name(folder, chosen, ids):
    assert grainscope("run", folder, "--exhibits", chosen, "--detectors", "park", "--jobs", 1) == 0
    with Case.open(folder) as case:
        assert [run.exhibit for run in case.runs.all()] == ids


def test_wrong_calls_give_status_2_and_other_errors_one_line(folder, tmp_path, capsys):
    assert grainscope("report", folder, "--out", tmp_path / "report.pdf", "--exhibits", "E9") == 2
    assert grainscope("list", folder, "--json", "--csv") == 2
    assert grainscope("list", tmp_path / "absent") == grainscope("new", folder) == 1
    assert len(capsys.readouterr().err.splitlines()) == 4


def test_the_examiner_s_entries(folder, tmp_path):
    (tmp_path / "text.txt").write_text("Zażółć", "utf-8-sig")
    assert grainscope("details", folder, "--examiner", "Second examiner") == 0
    assert grainscope("note", folder, "E1", "Look again", "--in-report") == 0
    assert grainscope("write", folder, "conclusions", tmp_path / "text.txt") == 0
    assert grainscope("write", folder, "opinion", tmp_path / "text.txt", "--exhibits", "E2") == 0
    assert grainscope("redact", folder, "E1", "1,2,3,4") == grainscope("redact", folder, "E1", "5,6,7,8") == 0
    assert grainscope("release", folder, "E1,E2") == grainscope("release", folder, "E1", "--withdraw") == 0
    assert grainscope("write", folder, "verdict", tmp_path / "text.txt") == 2
    assert [grainscope("redact", folder, "E1", box) for box in ("1,2,3", "1,2,0,4", "500,0,9,9")] == [2, 2, 2]
    with Case.open(folder) as case:
        assert (case.details().examiner, case.details().number) == ("Second examiner", "2026/17")
        assert case.notes.of(1)[0].in_report
        assert case.reporting.write_up().conclusions == case.reporting.opinion(2) == "Zażółć"
        assert case.reporting.redactions(1) == ((1, 2, 3, 4), (5, 6, 7, 8))
        assert [bool(case.reporting.released(each)) for each in (1, 2)] == [False, True]


def test_the_password_comes_from_the_environment_or_the_input(folder, tmp_path, monkeypatch, capsys):
    key = write_key(tmp_path / "key.p12", "right")
    signing = "report", folder, "--out", tmp_path / "report.pdf", "--no-pictures", "--final", "--sign", key
    monkeypatch.setenv("GRAINSCOPE_KEY_PASSWORD", "wrong")
    assert grainscope(*signing) == 1
    assert "password is wrong" in capsys.readouterr().err
    assert not (tmp_path / "report.pdf").exists()
    monkeypatch.delenv("GRAINSCOPE_KEY_PASSWORD")
    monkeypatch.setattr("sys.stdin", io.StringIO("right\n"))
    assert grainscope(*signing) == 0
    assert b"ETSI.CAdES.detached" in (tmp_path / "report.pdf").read_bytes()


def test_a_read_only_case_gives_only_an_unrecorded_draft(folder, tmp_path, capsys):
    (folder / "case.sqlite").chmod(0o444)
    report = "report", folder, "--out", tmp_path / "report.pdf", "--no-pictures"
    assert grainscope("run", folder) == grainscope(*report, "--final") == 1
    assert capsys.readouterr().err.count("is read-only") == 2
    assert grainscope(*report) == 0
    assert "not recorded in the case" in capsys.readouterr().err


def test_no_export_replaces_a_source_that_has_been_moved(folder, tmp_path):
    moved = (tmp_path / "photos" / "one.png").rename(tmp_path / "moved.png")
    before = moved.read_bytes()
    assert grainscope("pack", folder, "--out", moved) == 1
    assert moved.read_bytes() == before


def test_an_empty_note_is_a_wrong_call(folder):
    assert grainscope("note", folder, "E1", " ") == 2
