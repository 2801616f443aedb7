import subprocess
import sys

import pytest

from grainscope.case import Case, CaseError, ReportChoices, add_files, export_triage
from grainscope.case.handover.bag import pack, unpack
from grainscope.case.handover.exporting import check_destination
from grainscope.case.handover.output_kinds import BAG, LIST, REPORT
from grainscope.errors import GrainscopeError
from grainscope.report import export_report
from grainscope.runtime import outputs
from grainscope.runtime.outputs import UNFINISHED, Output, check_folder, whole_or_nothing
from grainscope_app.cli import main
from tests.cases import contents, new_case, write_photo


@pytest.mark.parametrize("command", ["pack", "report"])
def test_out_destroys_nothing(case, tmp_path, command):
    new_case(tmp_path / "b").close()
    pack(case, tmp_path / "bag.zip")
    unpack(tmp_path / "bag.zip", tmp_path / "bag")
    write_photo(tmp_path / "photo.jpg", 9)
    (tmp_path / "letter.pdf").write_bytes(b"%PDF-1.7 a letter")
    case.close()
    before = contents(tmp_path)
    for out in (
        *("b/case/case.sqlite", "b/case/case.sqlite-journal", "b/case/reports/new.pdf", "case/case.lock"),
        *("photo.jpg", "letter.pdf", "photos/one.png", "photos", "bag/data/new.zip", "bag/files.csv"),
    ):
        assert main(["case", command, str(case.folder), "--out", str(tmp_path / out)]) == 1, out
    assert contents(tmp_path) == before


def test_only_an_earlier_output_of_the_same_kind_is_replaced(case, tmp_path):
    pack(case, tmp_path / "bag")
    export_report(case, tmp_path / "report", ReportChoices((), pictures=False))
    export_triage(case, case.triage(), tmp_path / "list")
    export_triage(case, case.triage(), tmp_path / "list.json")
    for name, own in {"bag": BAG, "report": REPORT, "list": LIST, "list.json": LIST}.items():
        check_destination(case, tmp_path / name, own)
        for other in {BAG, REPORT, LIST} - {own}:
            with pytest.raises(CaseError, match="left as it is"):
                check_destination(case, tmp_path / name, other)


@pytest.mark.parametrize("read_only", [False, True])
def test_an_output_replaces_only_one_of_the_same_case(case, tmp_path, read_only):
    writers = {
        "report.pdf": lambda case, path: export_report(case, path, ReportChoices((), pictures=False)),
        "bag.zip": pack,
    }
    if not read_only:
        writers["list.csv"] = lambda case, path: export_triage(case, case.triage(), path)
    case.close()
    with Case.open(case.folder, read_only) as own, new_case(tmp_path / "b", ["one.png"]) as other:
        for name, write in writers.items():
            write(own, tmp_path / name)
            before = (tmp_path / name).read_bytes()
            with pytest.raises(CaseError, match="that this case wrote"):
                write(other, tmp_path / name)
            assert (tmp_path / name).read_bytes() == before
            write(own, tmp_path / name)


def test_a_new_file_may_lie_beside_a_case_s_own_but_is_not_replaced_there(case):
    pack(case, case.folder / "bag.zip")
    with pytest.raises(CaseError, match="nothing is ever replaced"):
        pack(case, case.folder / "bag.zip")


def test_a_folder_is_reused_only_by_the_command_that_filled_it(case, tmp_path):
    marker = "result.json", Output("a result", lambda path: path.read_text() == "ours")
    check_folder(tmp_path, ["mask.png"], marker)
    (tmp_path / "mask.png").write_text("someone's")
    with pytest.raises(GrainscopeError, match=r"holds mask\.png"):
        check_folder(tmp_path, ["mask*.png"], marker)
    (tmp_path / "result.json").write_text("ours")
    check_folder(tmp_path, ["mask.png"], marker)
    with pytest.raises(GrainscopeError, match="case's own files"):
        check_folder(case.folder / "results")


WRITER = """
import os, pathlib, signal, sys, time
from grainscope.runtime import outputs
if sys.argv[2] != "SIGKILL":
    outputs._vanishing_file = lambda folder: None
with outputs.tidy_endings(), outputs.whole_or_nothing(pathlib.Path(sys.argv[1])) as file:
    file.write(bytes(100_000))
    os.kill(os.getpid(), getattr(signal, sys.argv[2], signal.SIGTERM))
    time.sleep(30)
"""


@pytest.mark.parametrize("ending", ["SIGKILL", "SIGTERM"])
def test_a_program_that_is_ended_as_it_writes_leaves_nothing(tmp_path, ending):
    if sys.platform == {"SIGKILL": "darwin", "SIGTERM": "win32"}[ending]:
        pytest.skip("This system does not offer it.")
    ended = subprocess.run([sys.executable, "-c", WRITER, tmp_path / "bag.zip", ending], capture_output=True)
    assert ended.returncode
    assert b"Error" not in ended.stderr
    assert list(tmp_path.iterdir()) == []


def test_where_files_cannot_vanish_the_leftover_is_visible_and_the_next_attempt_removes_it(tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "_vanishing_file", lambda folder: None)
    (tmp_path / f"bag.zip{UNFINISHED}").write_bytes(b"left by a kill")
    with whole_or_nothing(tmp_path / "bag.zip") as file:
        file.write(b"whole")
    assert contents(tmp_path) == {tmp_path / "bag.zip": b"whole"}


def test_a_bag_that_was_taken_in_as_evidence_is_not_replaced(case, tmp_path):
    pack(case, tmp_path / "bag.zip")
    with new_case(tmp_path / "second", names=()) as second:
        add_files(second, [tmp_path / "bag.zip"])
        with pytest.raises(CaseError, match="is the source of"):
            pack(second, tmp_path / "bag.zip")
    for checked, status in ((second, 0), (case, 1)):
        assert main(["case", "verify", str(checked.folder), "--container", str(tmp_path / "bag.zip")]) == status
