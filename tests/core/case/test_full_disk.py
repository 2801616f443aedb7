"""A disk that fills, and a kill in the middle of a commit, leave a case that verifies with no remark."""

import errno
import os
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from grainscope.case import Case, CaseError, add_files
from grainscope.case.handover.bag import pack
from grainscope.case.handover.verification import verify
from grainscope.case.storage import database
from grainscope.case.storage.files import FOLDERS
from tests.cases import contents, write_photo


def assert_spotless(folder):
    with Case.open(folder, read_only=True) as case:
        verification = verify(case)
    assert (verification.problems, verification.remarks) == ((), ())
    return verification


def stored(folder):
    return [path for kind in FOLDERS for path in (folder / kind).glob("*")]


def stop_the_database_growing(patch):
    patch.setattr(database, "_DURABLE", f"{database._DURABLE}; PRAGMA max_page_count = 1")


@pytest.mark.parametrize("writes", [0, 1, 9, 31, 35, None])
def test_a_full_disk_leaves_no_file_without_its_entry(case, tmp_path, monkeypatch, writes):
    """It fills after so many writes of files, or when the database must grow."""
    photos = [write_photo(tmp_path / f"more/{seed}.png", seed, (16, 16)) for seed in range(2, 32)]
    write, left = os.write, iter(range(writes or 0))

    def filling(descriptor, data):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(descriptor, data)

    with monkeypatch.context() as patch:
        stop_the_database_growing(patch) if writes is None else patch.setattr(os, "write", filling)
        with pytest.raises(CaseError, match="is full"):
            add_files(case, photos)
    assert assert_spotless(case.folder).files == len(stored(case.folder))
    add_files(case, photos)
    assert assert_spotless(case.folder).files == 64


def test_no_bag_stays_that_the_log_does_not_know(case, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (stick := tmp_path / "stick").mkdir()
    monkeypatch.setattr(
        database,
        "_execute",
        lambda disk, statements, execute=database._execute: (
            full() if "INSERT INTO log" in str(statements) else execute(disk, statements)
        ),
    )
    with pytest.raises(CaseError, match="is full"):
        pack(case, stick / "bag.zip")
    assert list(stick.iterdir()) == []
    assert_spotless(case.folder)


def test_a_failure_removes_no_file_that_other_work_is_about_to_enter_or_has_entered(case):
    ledger = case.ledger
    waiting = ledger.put("results", ".json", [b"{}"])

    def fail(data):
        with case.batch():
            ledger.revise("trial", "", {}, "A trial", attached_file=ledger.put("results", ".json", [data]))
            raise KeyError

    for _ in range(2):
        with pytest.raises(KeyError):
            fail(b"{}")
        ledger.revise("trial", "", {}, "A trial", attached_file=waiting)
    with pytest.raises(KeyError):
        fail(b"[]")
    assert assert_spotless(case.folder).files == len(stored(case.folder)) == 5


def test_a_commit_that_went_through_before_an_interruption_keeps_its_files(case, monkeypatch):
    def interrupted(*arguments, execute=database._execute):
        execute(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(database, "_execute", interrupted)
        with pytest.raises(KeyboardInterrupt):
            case.records.add("trial", {}, "A trial", files={"a.json": b"{}"})
    case.close()
    assert assert_spotless(case.folder).files == 5


@pytest.mark.parametrize("longest_path", [490, 10])
def test_a_case_killed_in_a_commit_verifies_on_a_read_only_disk(case, tmp_path, monkeypatch, longest_path):
    head, disk = case.log.head(), tmp_path / "disk"
    case.ledger.put("originals", ".jpg", [b"on its way in"])
    with closing(sqlite3.connect(case.folder / "case.sqlite", isolation_level=None)) as writer:
        # A cache this small makes SQLite write into the file before the commit, as it does during one.
        writer.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE head SET entries = 99; CREATE TABLE half (a)")
        writer.executemany("INSERT INTO half VALUES (?)", [[bytes(4000)]] * 50)
        shutil.copytree(case.folder, disk, ignore=shutil.ignore_patterns("case.lock"))
    for path in (disk / "case.sqlite", disk / "case.sqlite-journal", disk):
        path.chmod(stat.S_IRUSR | stat.S_IXUSR)
    before = contents(disk)
    with monkeypatch.context() as patch:
        patch.setattr(database, "_LONGEST_PATH", longest_path)
        assert assert_spotless(disk).log_hash == head[1]
        with Case.open(disk) as opened:
            opened.save_as(tmp_path / "copy")
    assert contents(disk) == before
    assert assert_spotless(tmp_path / "copy").files == len(stored(tmp_path / "copy"))

    for path in (disk, disk / "case.sqlite", disk / "case.sqlite-journal"):
        path.chmod(stat.S_IRWXU)
    Case.open(disk).close()
    assert assert_spotless(disk).files == len(stored(disk)) == 4
