import hashlib

from grainscope.case import Case, RunQueue, add_files
from grainscope.case.exhibits.carried_pictures import add_frame
from grainscope.report import export_report
from tests.container_files import jpeg, video_file, zip_file
from tests.core.report.reading import text_of


def test_a_report_says_what_was_taken_out_and_what_was_left_out(tmp_path):
    data = zip_file({"DCIM/a.jpg": jpeg(), "v.mp4": video_file(), "notes.txt": b"words", "cut.zip": b"PK\3\4"})
    (tmp_path / "phone.zip").write_bytes(data)
    with Case.create(tmp_path / "case") as case:
        add_files(case, [tmp_path / "phone.zip"])
        add_frame(case, 2, 13)
        queue = RunQueue(case)
        queue.add([2])
        queue.work()
        export_report(case, tmp_path / "report.pdf")
    text = "".join(text_of(tmp_path / "report.pdf").split())
    for expected in (
        hashlib.sha256(data).hexdigest(),
        hashlib.sha256(b"words").hexdigest(),
        "phone.zip/notes.txt",
        "1 file could not be looked into",
        "E3 (frame 13)",
        "No error rate is claimed for a frame",
    ):
        assert "".join(expected.split()) in text
    assert tmp_path.name not in text
    assert text.index("couldnotbelookedinto") < text.index("Limitations"), "It is in the statement."
