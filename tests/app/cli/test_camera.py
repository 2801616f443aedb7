import json

import pytest

from grainscope.camera import CAVEAT
from grainscope.camera.fingerprint import save_fingerprint
from grainscope_app.cli import main
from tests.sensors import fingerprint_of, shot, write_originals, write_shots


def camera(*arguments):
    return main(["camera", *map(str, arguments)])


@pytest.fixture
def fingerprint(tmp_path):
    save_fingerprint(fingerprint_of(1), tmp_path / "one.fingerprint")
    return tmp_path / "one.fingerprint"


def test_enrol_then_match(tmp_path, capsys):
    write_shots(tmp_path / "references", 1, range(3))
    (tmp_path / "references/notes.txt").write_text("x")
    assert camera("enrol", tmp_path / "references", "--out", tmp_path / "body") == 0
    printed = capsys.readouterr()
    assert "512 x 384 pixels, from 3 photos" in printed.out
    assert "notes.txt" in printed.err

    photos = [*write_shots(tmp_path, 1, [9]), *write_shots(tmp_path, 2, [9])]
    photos.append(shot(1, 9).resized(0.5).save(tmp_path / "half.png"))
    assert camera("match", tmp_path / "body", *photos, "--json") == 0
    printed = capsys.readouterr()
    rows = json.loads(printed.out)
    assert [(row["name"], row["match"]) for row in rows] == [
        ("body1-9.jpg", True),
        ("body2-9.jpg", False),
        ("half.png", True),
    ]
    assert [row["scale"] for row in rows] == [1, 1, 0.5]
    assert rows[0]["pce"] > 60 > rows[1]["pce"]
    assert CAVEAT in printed.err


def test_a_bad_photo_fails_alone(tmp_path, fingerprint, capsys):
    assert camera("match", fingerprint, tmp_path / "absent\x9b.jpg", *write_shots(tmp_path, 1, [9])) == 1
    printed = capsys.readouterr()
    assert "body1-9.jpg: match." in printed.out
    assert "absent[U+009B].jpg: The file does not exist." in printed.err


def test_a_reference_that_is_left_out_is_named(tmp_path, capsys):
    references = [*write_shots(tmp_path, 1, range(2)), *write_shots(tmp_path, 2, [0])]
    assert camera("enrol", *references, "--out", tmp_path / "body") == 1
    assert "body2-0.jpg was left out" in capsys.readouterr().err
    assert (tmp_path / "body").exists()


def test_wrong_files_and_wrong_calls(tmp_path, capsys):
    (photo,) = write_shots(tmp_path, 1, [0])
    before = photo.read_bytes()
    assert camera("enrol", photo, "--out", photo) == 1
    assert photo.read_bytes() == before
    assert camera("match", photo, photo) == 1
    assert capsys.readouterr().err.splitlines()[-1].endswith("is not a Grainscope fingerprint, or is damaged.")
    assert camera("enrol", photo) == 2


def test_group(tmp_path, capsys):
    for body, count in ((1, 2), (2, 3), (3, 1)):
        write_shots(tmp_path, body, range(count))
    assert camera("group", tmp_path, "--json") == 0
    assert [row["group"] for row in json.loads(capsys.readouterr().out)] == [2, 2, 1, 1, 1, None]
    assert camera("group", tmp_path) == 0
    headings = [line for line in capsys.readouterr().out.splitlines() if not line.startswith(" ")]
    assert headings == ["Group 1: 3 photos", "Group 2: 2 photos", "In no group: 1 photo"]


def test_analyze_finds_a_paste_by_unsorted_references(tmp_path, capsys):
    references = tmp_path / "references"
    write_originals(references, 1, range(8))
    write_shots(references, 2, range(3))
    (references / "broken.jpg").write_bytes(b"no photo")
    photos = [shot(1, 20, edit).save(tmp_path / f"{edit}.jpg", 92) for edit in ("splice", None)]
    options = ["--references", references, "--detectors", "sensor", "--out", tmp_path / "out"]
    assert main(["analyze", *map(str, (*photos, *options))]) == 0
    assert "2 cameras" in capsys.readouterr().err
    spliced, twin = (json.loads((tmp_path / "out" / each.name / "result.json").read_bytes()) for each in photos)
    assert (spliced["outcome"], twin["outcome"]) == ("inconsistent", "nothing_found")
    assert len(spliced["detectors"]["sensor"]["measurements"]["references"]) == 8
