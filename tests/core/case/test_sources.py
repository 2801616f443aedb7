"""Containers, videos and left-out files, as a case records them."""

import csv
import hashlib
import io
import json
import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from grainscope.analysis import Settings
from grainscope.case import Case, RunQueue, Sources, add_files
from grainscope.case.exhibits import descriptions
from grainscope.case.exhibits.carried_pictures import add_frame, add_taken_out, opened_video
from grainscope.case.exhibits.containers import check_container
from grainscope.case.handover.replay import replay
from grainscope.case.handover.verification import verify
from grainscope.intake import content, walk
from grainscope.intake.kinds import Kind
from grainscope.photo import reading
from grainscope.photo.video_frame import is_video_frame
from grainscope_app.cli import main
from tests.cases import tamper, write_photo
from tests.container_files import jpeg, mail, video_file, zip_file
from tests.core.case.test_crashes import in_a_process
from tests.core.case.victim import killed_during_intake

A, B = jpeg(1), jpeg(2)
LETTER = bytes(mail({"b.jpg": B}))
PHONE = zip_file({"DCIM/a.jpg": A, "mail/1.eml": LETTER, "=notes.txt": b"words"})
QUICK = Settings(("park",))


def written(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def left_out(case):
    files = Sources(case.ledger).left_out()
    assert Sources(case.ledger).left_out_count() == len(files)
    return [(each.path, each.reason) for each in files]


@pytest.mark.parametrize("large", [False, True])
def test_each_picture_records_its_containers_which_stay_outside_the_case(case, tmp_path, monkeypatch, large):
    if large:
        monkeypatch.setattr(walk, "HASHED_FIRST", 0)
        monkeypatch.setattr(content, "MAX_IN_MEMORY", 100)
    source = written(tmp_path / "in/phone.zip", PHONE)
    first, second = add_files(case, [source.parent]).added
    assert (case.exhibits.data(first.id), case.exhibits.data(second.id)) == (A, B)
    provenance = Sources(case.ledger).provenance(second.id)
    assert (provenance.path, provenance.member, provenance.rebuilt) == ("in/phone.zip/mail/1.eml/b.jpg", "b.jpg", "")
    assert [each.sha256 for each in provenance.containers] == [sha256(PHONE), sha256(LETTER)]
    assert len(list((case.folder / "originals").iterdir())) == 4
    assert not list((case.folder / ".incoming").iterdir())
    before = case.log.head()
    assert add_files(case, [source.parent]).known == [first, second]
    assert (case.log.head(), left_out(case)) == (before, [("in/phone.zip/=notes.txt", "not_an_image")])
    assert not verify(case).problems


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_no_name_leads_outside_the_case_and_a_name_that_comes_twice_is_taken_twice(case, tmp_path):
    names = ["../../x.jpg", str(tmp_path / "y.jpg"), "C:\\z.jpg", "NUL", "a" * 3000 + ".jpg", "twice.jpg", "twice.jpg"]
    source = written(tmp_path / "deep/er/names.zip", zip_file([(name, A) for name in names]))
    outside = sorted(path for path in tmp_path.rglob("*") if case.folder not in path.parents)
    added = add_files(case, [source]).added
    assert [each.name for each in added] == ["x.jpg", "y.jpg", "z.jpg", *names[3:]]
    assert Sources(case.ledger).provenance(added[0].id).member == "../../x.jpg"
    assert sorted(path for path in tmp_path.rglob("*") if case.folder not in path.parents) == outside
    assert add_files(case, [source]).known == added


def test_exhibits_are_checked_against_a_container_that_is_supplied(case, tmp_path):
    add_files(case, [written(tmp_path / "phone.zip", PHONE)])
    for data, count in ((PHONE, "2 of the 2"), (LETTER, "1 of the 1")):
        check = check_container(case, written(tmp_path / "supplied", data))
        assert not check.problems
        assert count in check.statement
    [problem] = check_container(case, written(tmp_path / "other/phone.zip", PHONE + b"x")).problems
    assert sha256(PHONE) in problem
    assert check_container(case, tmp_path / "absent.zip").problems
    case.close()
    tamper(case.folder, f"UPDATE exhibits SET sha256 = '{sha256(B)}' WHERE name = 'a.jpg'")
    with Case.open(case.folder, read_only=True) as changed:
        [problem] = check_container(changed, tmp_path / "phone.zip").problems
    assert "E3 (a.jpg) is not in phone.zip at DCIM/a.jpg" in problem


def test_the_command_line_lists_what_was_left_out(case, tmp_path, capsys):
    case.close()
    written(tmp_path / "in/._IMG.JPG", b"\0\5\x16\7" + bytes(99))
    written(tmp_path / "in/phone.zip", PHONE)
    assert main(["case", "add", str(case.folder), str(tmp_path / "in")]) == 0
    assert "2 exhibits added, 2 files left out" in capsys.readouterr().err
    listings = []
    for form in ([], ["--json"], ["--csv"]):
        assert main(["case", "list", str(case.folder), "--left-out", *form]) == 0
        listings.append(capsys.readouterr().out)
    assert "in/._IMG.JPG" in listings[0]
    rows = [(each["name"], each["reason"], each["sha256"]) for each in json.loads(listings[1])]
    assert rows[1:] == [("=notes.txt", "not_an_image", sha256(b"words"))]
    assert [each["name"] for each in csv.DictReader(io.StringIO(listings[2]))] == ["._IMG.JPG", "'=notes.txt"]
    assert main(["case", "add", str(case.folder), str(tmp_path / "in"), "--code-page", "nonsense"]) == 2


def test_photos_in_a_folder_inside_the_case_are_taken(case):
    for name in ("new/a.png", "camera/b.png"):
        write_photo(case.folder / name, 5)
    intake = add_files(case, [case.folder])
    assert ([each.name for each in intake.added], intake.left_out) == (["b.png", "a.png"], {})
    assert "own files" in add_files(case, [case.exhibits.path(1)]).problems[0].detail


def test_a_folder_that_cannot_be_listed_fails_until_it_can(case, tmp_path, monkeypatch, capsys):
    case.close()
    locked, scandir = write_photo(tmp_path / "in/locked/a.png", 5).parent, os.scandir

    def refusing(path):
        if isinstance(path, Path) and path.name == locked.name:
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        assert main(["case", "add", str(case.folder), str(tmp_path / "in")]) == 1
    assert "locked: The folder cannot be listed" in capsys.readouterr().err
    with Case.open(case.folder) as case:
        assert left_out(case) == [("in/locked", "unreadable")]
        assert len(add_files(case, [tmp_path / "in"]).added) == 1
        assert left_out(case) == []


@pytest.mark.skipif(sys.platform != "linux", reason="it needs links and pipes")
def test_links_that_lead_nowhere_and_pipes_are_on_record(case, tmp_path):
    folder = write_photo(tmp_path / "in/z.png", 5).parent
    (folder / "itself.jpg").symlink_to(folder / "itself.jpg")
    os.mkfifo(folder / "pipe.jpg")
    assert len(add_files(case, [folder / "itself.jpg", folder]).added) == 1
    assert left_out(case) == [("itself.jpg", "unreadable"), ("in/pipe.jpg", "not_a_file")]


def test_a_passing_lack_of_memory_is_not_held_against_a_photo(case, tmp_path, monkeypatch):
    def short(_):
        raise MemoryError

    queue = RunQueue(case)
    with monkeypatch.context() as patch:
        patch.setattr(reading, "_decoder", lambda *_: short)
        [exhibit] = add_files(case, [write_photo(tmp_path / "a.png", 5)]).added
        queue.add([exhibit.id], QUICK)
        assert "memory" in queue.work()[0].reason
    assert case.exhibits.description(exhibit.id) is None
    # As an earlier version stored it.
    stored = descriptions.Described(descriptions.Description(problem="There is not enough free memory."), None)
    case.exhibits.keep_descriptions([(exhibit, stored)])
    queue.add([exhibit.id], QUICK)
    queue.work()
    assert case.triage(exhibit.id)[0].thumbnail.is_file()
    assert not case.exhibits.description(exhibit.id).problem


def test_a_frame_becomes_an_exhibit_with_every_pixel_its_number_and_its_time(case, tmp_path):
    video, broken = add_files(
        case, [written(tmp_path / "v.mp4", video_file(rotation=90)), written(tmp_path / "cut.mp4", video_file()[:500])]
    ).added
    [row] = case.triage(video.id)
    assert (row.kind, row.format, row.width, row.height, row.thumbnail.is_file()) == (
        Kind.VIDEO,
        "MP4 video",
        48,
        64,
        True,
    )
    queue = RunQueue(case)
    queue.add([video.id, broken.id])
    assert [run.outcome for run in queue.work()] == ["not_testable", "failed"]
    assert [row.outcome for row in case.triage()][2:] == ["not_testable", "failed"]
    frame = add_frame(case, video.id, 13)
    with opened_video(case, video.id) as opened:
        assert (case.exhibits.photo(frame.id).pixels == opened.frame(13).pixels).all()
    assert is_video_frame(case.exhibits.data(frame.id))
    provenance = Sources(case.ledger).provenance(frame.id)
    assert (provenance.parent, provenance.facts["frame"], provenance.facts["seconds"]) == (video.id, "13", "0.480")
    assert add_frame(case, video.id, 13) == frame
    assert [each.differences for each in replay(case)] == [()]
    case.close()
    assert main(["case", "frame", str(case.folder), "v.mp4", "1", "--at", "0.48"]) == 0
    assert main(["case", "frame", str(case.folder), "E1"]) == main(["case", "frame", str(case.folder), "E3", "31"]) == 1
    with Case.open(case.folder) as case:
        assert [row.name for row in case.triage()][4:] == ["v frame 13.png", "v frame 1.png"]


def test_a_motion_photo_s_clip_and_other_bytes_taken_out_name_their_parent(case, tmp_path):
    data = video_file()
    photo, clip = add_files(case, [written(tmp_path / "MVIMG.jpg", A + data)]).added
    assert (clip.name, case.exhibits.data(clip.id)) == ("MVIMG clip.mp4", data)
    preview = add_taken_out(case, photo.id, "preview.jpg", B, "the preview")
    assert Sources(case.ledger).parents() == {clip.id: photo.id, preview.id: photo.id}
    assert ("Taken out of", "E3 (MVIMG.jpg)") in Sources(case.ledger).provenance_rows(preview.id)


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    root = tmp_path_factory.mktemp("extraction")
    files = {f"{number}.jpg": jpeg(number % 7) if number % 3 else b"%d" % number for number in range(12)}
    files = {name.replace(".jpg", ".txt") if len(data) < 9 else name: data for name, data in files.items()}
    written(root / "in/phone.zip", zip_file({**files, "inner.zip": zip_file(files), "motion.jpg": A + video_file()}))
    Case.create(root / "empty").close()
    whole = shutil.copytree(root / "empty", root / "whole")
    assert in_a_process(killed_during_intake, ["case", "add", str(whole), str(root / "in")], root / "out", 0, 0) == 0
    return root, int((root / "out").read_text().split()[-1])


def state(folder):
    with Case.open(folder) as case:
        assert not verify(case).problems
        sources = Sources(case.ledger)
        rows = [(row.label, row.sha256, row.thumbnail.name, sources.provenance_rows(row.id)) for row in case.triage()]
        return rows, left_out(case), len(sources.containers()), sources.unfinished()


@pytest.mark.parametrize("moment", range(int(os.environ.get("GRAINSCOPE_KILL_MOMENTS", "3"))))
def test_an_intake_that_is_killed_resumes_with_nothing_doubled_or_lost(uninterrupted, tmp_path, moment):
    (root, steps), chance = uninterrupted, random.Random(moment)
    folder = shutil.copytree(root / "empty", tmp_path / "case")
    command = ["case", "add", str(folder), str(root / "in")]
    step, delay = chance.randint(1, steps * 3 // 4), 10 ** chance.uniform(-4.5, -2)
    assert in_a_process(killed_during_intake, command, tmp_path / "out", step, delay) not in (0, 1)
    assert main(command) == 0
    assert state(folder) == state(root / "whole")
