import errno
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from grainscope.case import Case, CaseError, CaseInUse, Details, Note, ReadOnlyCase, add_files, is_case
from grainscope.case.handover.verification import verify
from grainscope.case.storage import database
from grainscope.case.storage.schema import FORMAT
from tests.cases import DETAILS, contents, rectangle, scripted_run, tamper, write_photo


def test_a_copy_of_the_folder_opens_with_everything(case, tmp_path):
    scripted_run(case, 1, rectangle(10, 20, 30, 40))
    elsewhere = tmp_path / f"elsewhere #1 {'?' * (os.name != 'nt')}100% 案件"  # Windows allows no question mark.
    shutil.copytree(case.folder, elsewhere)
    with Case.open(elsewhere) as copy:
        assert copy.details() == DETAILS
        assert copy.runs.analysis(copy.runs.current(1)).findings[0].outline.box == (10, 20, 30, 40)
        assert not verify(copy).problems


def test_a_case_needs_a_folder_of_its_own(case, tmp_path):
    with pytest.raises(CaseError, match="already a case"):
        Case.create(case.folder)
    with pytest.raises(CaseError, match="not an empty folder"):
        Case.create(tmp_path / "photos")
    with pytest.raises(CaseError, match="not a Grainscope case"):
        Case.open(tmp_path / "photos")
    assert is_case(case.folder / "case.sqlite")


def test_a_newer_case_is_refused_and_left_untouched(case):
    case.close()
    tamper(case.folder, f"PRAGMA user_version = {FORMAT + 1}")
    before = contents(case.folder)
    with pytest.raises(CaseError, match=rf"format {FORMAT + 1}.*newer version"):
        Case.open(case.folder)
    assert contents(case.folder) == before


def test_a_second_program_can_read_but_not_write(case):
    def run(*arguments):
        program = "import sys; from grainscope_app.cli import main; sys.exit(main())"
        return subprocess.run([sys.executable, "-c", program, "case", *arguments], capture_output=True, text=True)

    refused = run("run", str(case.folder))
    assert refused.returncode == 1
    assert "in use by another program" in refused.stderr
    with pytest.raises(CaseInUse):
        Case.open(case.folder)
    with Case.open(case.folder, read_only=True) as reader:
        assert len(reader.triage()) == 2
    case.close()
    Case.open(case.folder).close()


def test_a_read_only_case_opens_and_says_why_it_cannot_change(case, tmp_path):
    case.close()
    (case.folder / "case.sqlite").chmod(0o444)
    before = contents(case.folder)
    with Case.open(case.folder) as locked:
        assert len(locked.triage()) == 2
        with pytest.raises(ReadOnlyCase, match="is read-only"):
            locked.notes.save(Note(1, text="x"))
        with pytest.raises(ReadOnlyCase):
            add_files(locked, [tmp_path / "photos"])
        assert not verify(locked).problems
    assert contents(case.folder) == before


def test_a_disk_that_fills_while_a_file_is_copied_loses_nothing(case, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    photo = write_photo(tmp_path / "three.png", 3)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(CaseError, match="is full"):
            add_files(case, [photo])
    assert len(case.triage()) == 2
    assert not verify(case).problems
    assert not list((case.folder / ".incoming").iterdir())
    assert add_files(case, [photo]).added[0].label == "E3"


def test_a_disk_that_fills_during_a_commit_loses_nothing(case, monkeypatch):
    connect = database._connect_to

    def cramped(folder):
        connection = connect(folder)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite takes it for the present size.
        return connection

    head = case.log.head()
    with monkeypatch.context() as patch:
        patch.setattr(database, "_connect_to", cramped)
        with pytest.raises(CaseError, match="is full") as raised:
            case.notes.save(Note(1, text="long " * 9000))
    assert isinstance(raised.value.__cause__, sqlite3.OperationalError)
    assert (case.notes.of(1), case.log.head()) == ([], head)
    case.notes.save(Note(1, text="later"))
    assert not verify(case).problems


def test_a_temporary_case_vanishes_unless_it_is_saved(tmp_path):
    with Case.temporary() as case:
        scratch = case.folder
        add_files(case, [write_photo(tmp_path / "a.png")])
        case.save_as(tmp_path / "kept")
        assert not case.is_temporary
        case.notes.save(Note(1, text="after saving"))
    assert not scratch.exists()
    with Case.open(tmp_path / "kept") as kept:
        assert [note.text for note in kept.notes.of(1)] == ["after saving"]
        assert not verify(kept).problems


def test_the_temporary_case_of_a_killed_program_is_removed_and_a_living_one_is_not(tmp_path, monkeypatch):
    (scratch := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    photo = write_photo(tmp_path / "a.png")
    with Case.temporary() as living:
        add_files(living, [photo])
        program = (
            "import os, pathlib, sys; from grainscope.case import Case, add_files; "
            "add_files(case := Case.temporary(), [pathlib.Path(sys.argv[1])]); os._exit(0)"
        )
        subprocess.run([sys.executable, "-c", program, photo], env=os.environ | {"TMPDIR": str(scratch)}, check=True)
        assert len(list(scratch.iterdir())) == 2
        with Case.temporary() as fresh:
            assert set(scratch.iterdir()) == {living.folder, fresh.folder}
        assert not verify(living).problems


def test_threads_can_write_read_and_move_the_case_at_once(case, tmp_path):
    def work(number):
        if number == 5:
            case.save_as(tmp_path / "moved")
        add_files(case, [write_photo(tmp_path / f"{number}.png", 10 + number)])
        case.notes.save(Note(1, text=str(number)))
        return len(case.triage())

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(work, range(12))) == 14
    assert case.folder == tmp_path / "moved"
    assert sorted(row.label for row in case.triage()) == sorted(f"E{number}" for number in range(1, 15))
    assert len(case.notes.of(1)) == 12
    assert not verify(case).problems


def test_the_log_names_who_acted_and_listeners_hear_of_it(case):
    heard = []
    stop = case.subscribe(heard.append)
    case.set_details(replace(DETAILS, examiner="Second examiner"))
    case.notes.save(Note(2, text="a private remark"))
    stop()
    case.set_details(Details())
    assert [(change.kind, change.exhibit) for change in heard] == [("details", None), ("note", 2)]
    entry = case.log.entries()[-2]
    assert entry.who.startswith("Second examiner (account ")
    assert entry.time.endswith("Z")
    assert entry.summary == "Note on E2 added"
