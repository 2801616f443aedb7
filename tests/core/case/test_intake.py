import hashlib
import os
import shutil
import sys

import pytest
from PIL import Image

from grainscope.case import CaseError, Custody, Sources, add_files
from grainscope.case.handover.verification import verify
from grainscope.errors import Cancelled
from grainscope.model.outcome import Outcome
from tests.cases import write_photo


def test_an_original_is_copied_exactly_and_its_source_is_untouched(case, tmp_path):
    exif = Image.Exif()
    exif.update({0x010F: "Maker", 0x0110: "Model 1", 0x0112: 6})
    source = write_photo(tmp_path / "IMG_1.JPG", 5, exif=exif)
    os.utime(source, (1_600_000_000, 1_600_000_000))
    [exhibit] = add_files(case, [source], received_from="Evidence store").added
    stored = case.exhibits.path(exhibit.id)
    assert stored.read_bytes() == source.read_bytes()
    assert stored.name == f"{hashlib.sha256(source.read_bytes()).hexdigest()}.jpg"
    assert not stored.stat().st_mode & 0o222
    assert source.stat().st_mtime == 1_600_000_000
    assert (exhibit.source, exhibit.modified) == (str(source), "2020-09-13T12:26:40Z")
    assert exhibit.received_from == "Evidence store"
    [row] = case.triage(exhibit.id)
    assert (row.camera, row.width, row.height, row.outcome) == ("Maker Model 1", 96, 128, Outcome.PENDING)
    with Image.open(row.thumbnail) as thumbnail:
        assert thumbnail.size == (96, 128)


def test_duplicates_are_linked_and_a_repeated_intake_adds_nothing(case, tmp_path):
    shutil.copy(tmp_path / "photos/one.png", tmp_path / "photos/same.png")
    intake = add_files(case, [tmp_path / "photos"])
    assert [each.name for each in intake.known] == ["one.png", "two.png"]
    assert [(row.name, row.duplicate_of) for row in case.triage()][2:] == [("same.png", "E1")]
    assert len(list((case.folder / "originals").iterdir())) == 2


def test_each_bad_file_fails_alone(case, tmp_path):
    folder = tmp_path / "more"
    write_photo(folder / "deep/good.png", 7)
    (folder / "empty.jpg").touch()
    (folder / "letter.txt").write_text("Dear reader")
    intake = add_files(case, [tmp_path / "absent.jpg", folder])
    assert sorted(each.name for each in intake.added) == ["empty.jpg", "good.png"]
    assert [(each.path, each.reason) for each in Sources(case.ledger).left_out()] == [
        ("more/letter.txt", "not_an_image")
    ]
    assert [each.name for each in intake.problems] == ["absent.jpg"]
    [empty] = [row for row in case.triage() if row.name == "empty.jpg"]
    assert empty.outcome is Outcome.FAILED
    assert "empty" in empty.reason


def test_a_folder_that_holds_the_case_does_not_take_in_the_case_itself(case, tmp_path):
    intake = add_files(case, [tmp_path])
    assert (intake.added, intake.left_out, len(intake.known)) == ([], {}, 2)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_kept(case, tmp_path):
    source = write_photo(tmp_path / os.fsdecode(b"caf\xe9'); DROP TABLE log;--.png"), 9)
    assert add_files(case, [source]).added[0].name == "caf\\udce9'); DROP TABLE log;--.png"
    assert add_files(case, [source]).known
    assert not verify(case).problems


def test_a_cancelled_intake_keeps_what_was_acknowledged_and_is_on_record_until_repeated(case, tmp_path, monkeypatch):
    monkeypatch.setattr("grainscope.case.exhibits.intake.COMMIT_FILES", 1)
    monkeypatch.setattr("grainscope.intake.walk.PULSE_SECONDS", 0)
    photos, added = [write_photo(tmp_path / f"more/{n:02}.png", n) for n in range(5, 15)], []

    def progress(_):
        if added:
            raise Cancelled

    with pytest.raises(Cancelled):
        add_files(case, photos, progress=progress, added=added.append)
    assert added == case.exhibits.all()[2 : 2 + len(added)]
    assert len(case.triage()) < 12
    assert [each.sources for each in Sources(case.ledger).unfinished()] == [tuple(photos)]
    add_files(case, [tmp_path / "more"])
    assert [row.name for row in case.triage() if row.thumbnail][2:] == [each.name for each in photos]
    assert not Sources(case.ledger).unfinished()


def test_reference_photos_are_not_exhibits(case, tmp_path):
    [reference] = add_files(case, [write_photo(tmp_path / "flat.png", 8)], reference="Body 1").added
    assert reference.label == "R1"
    assert case.exhibits.references("Body 1") == [reference]
    assert len(case.triage()) == len(case.runs.pending()) == 2


def test_an_exhibit_has_its_own_custody_and_the_whole_case_s(case):
    case.exhibits.add_custody(None, Custody("Monday", "Store", "Laboratory"))
    case.exhibits.add_custody(2, Custody("Tuesday", "Laboratory", "Court", "Hearing"))
    assert [each.when for each in case.exhibits.custody(1)] == ["Monday"]
    assert [each.when for each in case.exhibits.custody(2)] == ["Monday", "Tuesday"]
    with pytest.raises(CaseError, match="needs"):
        case.exhibits.add_custody(1, Custody("Friday", " ", "Court"))
