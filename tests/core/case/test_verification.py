import shutil
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.case import Case, Note
from grainscope.case.handover.checking import check_path
from grainscope.case.handover.verification import verify
from grainscope.case.storage import ledger
from grainscope.case.storage.schema import RECORD_TABLES
from grainscope.errors import GrainscopeError
from grainscope_app.cli import main
from tests.cases import contents, flip_a_byte, new_case, rectangle, scripted_run, tamper


@pytest.fixture(scope="module")
def intact(tmp_path_factory):
    with new_case(tmp_path_factory.mktemp("intact")) as case:
        scripted_run(case, 1, rectangle(8, 8, 30, 30))
        case.notes.save(Note(2, text="The shadow falls left."))
        case.reporting.issue(b"%PDF", 1, "report.pdf", False, "", case.log.head())
    return case


@pytest.fixture
def folder(intact, tmp_path):
    return shutil.copytree(intact.folder, tmp_path / "case")


def failure(folder, capsys, *options):
    assert main(["case", "verify", str(folder), *options]) == 1
    return capsys.readouterr().out


def test_an_intact_case_verifies_and_is_not_written_to(intact, folder, capsys):
    before = contents(folder)
    assert main(["case", "verify", str(folder), "--log-hash", intact.log.entries()[3].hash.upper()]) == 0
    assert intact.log.head()[1] in capsys.readouterr().out
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("pattern", "named"),
    [
        ("originals/{sha256}*", "The original of E1 (one.png)"),
        ("results/*.npz", "The layer file of run 1 of E1 (one.png)"),
        ("results/*.json", "The result of run 1 of E1 (one.png)"),
        ("thumbnails/*", "The thumbnail of E"),
        ("reports/*", "The file of an issued report"),
    ],
)
def test_one_changed_byte_or_a_lost_file_is_named(intact, folder, capsys, pattern, named):
    path = next(folder.glob(pattern.format(sha256=intact.exhibits.get(1).sha256)))
    flip_a_byte(path)
    changed, summary = failure(folder, capsys).splitlines()
    assert changed.startswith(named)
    assert path.name in changed
    assert summary == "Verification failed: 1 problem."
    path.unlink()
    assert "is missing" in failure(folder, capsys)


@pytest.mark.parametrize(
    ("sql", "named"),
    [
        ("UPDATE revisions SET body = replace(body, 'left', 'lift')", "a note on E2 (two.png) has been changed"),
        ("UPDATE runs SET outcome = 'nothing_found'", "run 1 of E1 (one.png) has been changed"),
        ("UPDATE starts SET settings = '{}'", "the start of a run of E1 (one.png) has been changed"),
        ("UPDATE exhibits SET received_from = 'x' WHERE id = 2", "the intake of E2 (two.png) has been changed"),
        ("UPDATE exhibits SET original_file = '../photos/one.png'", "cannot be one of its own"),
        ("UPDATE log SET who = who || 'x' WHERE id = 3", "Log entry 3 has been changed"),
        ("UPDATE log SET hash = 'x' WHERE id = 9", "Log entry 9 has been changed"),
        ("DELETE FROM log WHERE id = 1", "Log entry 1 is missing"),
        ("DELETE FROM log WHERE id = 4", "Log entry 4 is missing"),
        ("DELETE FROM log WHERE id >= 8", "Log entries 8 to 11 are missing"),
        ("DELETE FROM revisions WHERE kind = 'note'", "(Note on E2 added) has been removed"),
        ("INSERT INTO revisions VALUES (9, '', '', 1, 'note', 'k', '{}', NULL)", "has no log entry"),
        ("DELETE FROM head", "where the log ends"),
        ("DROP TABLE starts", "table starts has been changed"),
    ],
)
def test_a_changed_or_dropped_row_is_named(folder, capsys, sql, named):
    tamper(folder, sql)
    assert named in failure(folder, capsys)


def test_one_byte_of_a_note_in_the_database_file_is_named(folder, capsys):
    database = folder / "case.sqlite"
    # Some builds of SQLite leave an unused copy of a row that has moved.
    database.write_bytes(database.read_bytes().replace(b"shadow", b"rhadow"))
    assert "a note on E2 (two.png)" in failure(folder, capsys)


def test_working_on_does_not_hide_a_dropped_entry(intact, folder, capsys):
    last = intact.log.head()[0]
    tamper(folder, f"DELETE FROM log WHERE id = {last}")
    with Case.open(folder) as case:
        case.notes.save(Note(1, text="later"))
    assert f"Log entry {last} is missing" in failure(folder, capsys)


def cut_back(folder, kept):
    """Remove the log's last entries with their records, as someone would who knows the format."""
    for table in ("revisions", "runs", "starts"):
        later = f"SELECT record_id FROM log WHERE id > {kept} AND record_table = '{table}'"
        tamper(folder, f"DELETE FROM {table} WHERE id IN ({later})")
    tamper(folder, f"DELETE FROM log WHERE id > {kept}")
    tamper(folder, f"UPDATE head SET entries = {kept}, hash = (SELECT hash FROM log WHERE id = {kept})")


def test_a_log_that_was_cut_back_with_care_is_not_called_unchanged(intact, folder, capsys):
    kept = next(entry for entry in intact.log.entries() if entry.action == "start").id - 1
    cut_back(folder, kept)
    assert main(["case", "verify", str(folder), "--log-hash", intact.log.entries()[kept - 1].hash]) == 0
    said = capsys.readouterr().out
    run = intact.runs.current(1)
    for name in (run.result_file, run.maps_file, intact.reporting.issued()[0].file):
        assert f"No log entry explains the stored file {name}." in said
    assert "Unchanged" not in said
    assert f"vouches for entries 1 to {kept} " in said
    assert "has been rewritten" in failure(folder, capsys, "--log-hash", intact.log.head()[1])


def test_an_earlier_hash_vouches_only_so_far(intact):
    summary = verify(intact, log_hash=intact.log.entries()[3].hash).summary
    assert "entries 1 to 4 " in summary
    assert "Unchanged" not in summary


def test_a_clock_that_ran_backwards_is_pointed_out(case, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(ledger, "utc", lambda now, utc=ledger.utc: utc(now - timedelta(days=3)))
        case.notes.save(Note(1, text="Written earlier, it says"))
    last = case.log.head()[0]
    for command in ("verify", "log"):
        assert main(["case", command, str(case.folder)]) == 0
        assert f"Log entry {last} is dated 3 days before entry {last - 1}" in capsys.readouterr().out


def test_no_change_to_the_database_file_alters_a_row_unnoticed(intact, folder):
    def rows(case):
        return [[tuple(row) for row in case.ledger.query(f"SELECT * FROM {each}")] for each in (*RECORD_TABLES, "log")]

    database = folder / "case.sqlite"
    original = database.read_bytes()
    used = [position for position, byte in enumerate(original) if byte]

    @given(st.randoms(use_true_random=False))
    def holds(random):
        for _ in range(5):
            changed = bytearray(original)
            changed[used[random.getrandbits(32) % len(used)]] ^= 1 << random.getrandbits(3)
            database.write_bytes(changed)
            try:
                passed = check_path(folder).holds
            except GrainscopeError:
                passed = False
            if passed:
                with Case.open(folder, read_only=True) as case:
                    assert rows(case) == rows(intact)

    holds()
