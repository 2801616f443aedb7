import json

import pytest
from PIL import Image

from grainscope_app.cli import main
from tests.photo_files import exif_with_thumbnail
from tests.shots import edited, file_of, resized, scene, shot, write_versions


@pytest.fixture
def files(tmp_path):
    return [str(path) for path in write_versions(tmp_path / "Улики")]


def result(folder):
    return json.loads((folder / "result.json").read_text())


def test_compare_writes_its_result_and_a_mask_of_the_questioned_size(files, tmp_path, capsys):
    out = tmp_path / "out"
    assert main(["compare", files[0], files[2], "--out", str(out), "--layers"]) == 0
    assert capsys.readouterr().out.startswith("differs.")
    found, mask = result(out), Image.open(out / "mask.png")
    assert (found["outcome"], found["changes"], found["nearer"]) == (
        "differs",
        ["cropped at the left (17%)"],
        "reference",
    )
    assert {"name": "Camera", "reference": "Maker Phone 1", "questioned": ""} in found["metadata"]
    assert mask.size == (400, 360)
    assert mask.getbbox() == pytest.approx((170, 120, 240, 170), abs=16)  # The JPEG blocks on it differ too.
    assert main(["compare", files[0], files[3], "--out", str(out)]) == 0
    assert result(out)["outcome"] == "similar"
    assert sorted(path.name for path in out.iterdir()) == ["mask.png", "result.json"]


def test_compare_replaces_neither_its_input_nor_another_file(files, tmp_path):
    out = tmp_path / "out"
    main(["compare", files[0], files[2], "--out", str(out)])
    before = (out / "mask.png").read_bytes()
    assert main(["compare", files[0], str(out / "mask.png"), "--out", str(out)]) == 1
    (out / "result.json").unlink()
    assert main(["compare", files[0], files[1], "--out", str(out)]) == 1
    assert (out / "mask.png").read_bytes() == before


def test_an_unreadable_file_fails_by_name(files, tmp_path, capsys):
    assert main(["compare", files[0], str(tmp_path / "gone.jpg"), "--out", str(tmp_path / "out")]) == 1
    assert result(tmp_path / "out")["outcome"] == "failed"
    assert "gone.jpg" in capsys.readouterr().err


def test_a_file_is_compared_with_a_picture_inside_it(tmp_path, capsys):
    pixels, path = shot(scene(1)), tmp_path / "edited.jpg"
    path.write_bytes(file_of(edited(pixels), exif=exif_with_thumbnail(resized(pixels, 1 / 3))))
    command = ["compare", str(path), str(path), "--out", str(tmp_path / "out"), "--embedded"]
    assert main([*command, "thumbnail"]) == 0
    assert result(tmp_path / "out")["outcome"] == "differs"
    assert main([*command, "original"]) == 2
    assert "It has: thumbnail" in capsys.readouterr().err


def test_versions_lists_every_file(files, tmp_path, capsys):
    assert main(["versions", str(tmp_path / "Улики"), "--json", "--compare"]) == 0
    assert {row["name"]: (row["group"], row.get("outcome")) for row in json.loads(capsys.readouterr().out)} == {
        "source.jpg": (1, None),
        "sent.jpg": (1, "same"),
        "edit.jpg": (1, "differs"),
        "next.jpg": (None, None),
        "other.jpg": (None, None),
    }


def test_a_difference_is_found_judged_and_reviewed_in_a_case(files, tmp_path, capsys):
    case = str(tmp_path / "case")
    for command in (
        ["new", case, "--examiner", "Test examiner"],
        ["add", case, *files],
        ["versions", case],
        ["compare", case, "E1", "edit.jpg", "--judge", "confirmed", "--reason", "A box was added"],
        ["people", case, "--add", "Test reviewer"],
        ["review", case, "E3", "agree", "--difference", "--as", "Test reviewer"],
        ["log", case],
    ):
        assert main(["case", *command]) == 0, command
    printed = capsys.readouterr().out
    for line in (
        "E3 (edit.jpg) against E1: differs",
        "Confirmed by Test examiner: A box was added",
        "Reviewer agrees with",
    ):
        assert line in printed
