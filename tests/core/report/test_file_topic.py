from grainscope.case import add_files
from grainscope.report import export_report
from tests.cases import scripted_run
from tests.core.report.reading import needs_poppler, text_of
from tests.photo_files import CAMERA_EXIF, encoded, picture, signed, with_mpf


@needs_poppler
def test_the_report_tells_what_happened_to_each_file(case, tmp_path):
    generated = bytearray(signed(encoded(picture()), source="trainedAlgorithmicMedia"))
    generated[generated.rindex(b"\xff\xdb") + 9] += 1
    laden = with_mpf(encoded(picture(), exif=CAMERA_EXIF), (0x050000, encoded(picture()[..., 0])))
    for name, data in {"made.jpg": generated, "IMG_20230506_070809.jpg": laden}.items():
        (tmp_path / name).write_bytes(data)
        add_files(case, [tmp_path / name])
        scripted_run(case, case.exhibits.named(name)[0].id)
    told = [
        [point.brief for own in row.answers.values() for point in own.points if point.matters] for row in case.triage()
    ]
    assert told[-2:] == [["Declared AI", "Credentials invalid"], ["Dates conflict"]]
    export_report(case, tmp_path / "report.pdf")
    text = text_of(tmp_path / "report.pdf")
    for words in ("dataHash.mismatch", "As libjpeg writes", "Gain map, after the end", "3 years before"):
        assert words in text
    assert "33.86" not in text
    assert "U+000A" not in text
