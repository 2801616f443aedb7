import json

import pytest
from PIL import Image

from grainscope.camera.fingerprint import load_fingerprint
from grainscope.case import Case, add_files
from grainscope_app.cli import main
from tests.cases import DETAILS
from tests.rendered_scenes import BEHIND, shadow_scene
from tests.sensors import write_shots


@pytest.fixture
def folder(tmp_path):
    Image.fromarray(shadow_scene(BEHIND).pixels).save(tmp_path / "scene.png")
    with Case.create(tmp_path / "case", DETAILS) as case:
        add_files(case, [*write_shots(tmp_path, 1, [8, 9]), *write_shots(tmp_path, 2, [8]), tmp_path / "scene.png"])
    return tmp_path / "case"


@pytest.fixture
def command(capsys):
    def run(*arguments, status=0):
        assert main(["case", *map(str, arguments)]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def test_all_that_the_window_records_can_be_made_and_replayed_from_a_bag(folder, tmp_path, command):
    write_shots(tmp_path / "references", 1, range(3))
    assert "from 3 photos" in command("camera", "enrol", folder, "Item 4", tmp_path / "references")
    rows = json.loads(command("camera", "match", folder, "Item 4", "--json"))
    assert [row["outcome"] for row in rows] == ["match", "match", "no_match", "not_testable"]
    assert "1 group, with 2 of the 4 exhibits" in command("camera", "group", folder)
    assert "Quantisation tables: same." in command("camera", "control", folder, "Item 4", "E1")
    command("camera", "export", folder, "Item 4", "--out", tmp_path / "copy.fingerprint")
    assert len(load_fingerprint(tmp_path / "copy.fingerprint").references) == 3
    command("camera", "import", folder, tmp_path / "copy.fingerprint")
    assert command("camera", "match", folder, "copy", "--exhibits", "E3").count("no match") == 1
    command("pack", folder, "--out", tmp_path / "bag.zip")
    assert "Reproduced 14 of 14" in command("verify", tmp_path / "bag.zip", "--replay")


def test_an_unknown_camera_and_a_photo_as_output_are_refused(folder, tmp_path, command):
    assert "no camera Item 5" in command("camera", "match", folder, "Item 5", status=2)
    command("camera", "enrol", folder, "Item 4", *write_shots(tmp_path, 1, range(2)))
    before = (tmp_path / "scene.png").read_bytes()
    command("camera", "export", folder, "Item 4", "--out", tmp_path / "scene.png", status=1)
    assert (tmp_path / "scene.png").read_bytes() == before


def marks(scene):
    return [
        f"{x},{y},{radius}:{end_x},{end_y},{end_radius}"
        for (x, y), (end_x, end_y), radius, end_radius, *_ in scene.pairs
    ]


def test_shadows_are_marked_listed_removed_and_replayed(folder, command):
    assert "One light behind the camera" in command("shadows", folder, "E4", *marks(shadow_scene(BEHIND)))
    rows = json.loads(command("shadows", folder, "E4", *marks(shadow_scene(BEHIND, 2)), "--text", "Odd", "--json"))
    assert [(row["title"], 3 in row["conflict"]) for row in rows] == [("Shadows 1", False), ("Shadows 2", True)]
    assert command("shadows", folder, "E4", "--remove", 1).startswith("Shadows 1: No single light")
    assert "Reproduced 2 of 2" in command("verify", folder, "--replay")


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (["1,2,3:4,5,6"], "at least two"),
        (["1,2:4,5", "1,2,3:4,5,6"], "A pair is"),
        (["1,2,3:900,5,6", "1,2,3:4,5,6"], "outside the photo"),
        (["--remove", "1"], "no marks"),
    ],
)
def test_bad_marks_are_refused(folder, command, given, words):
    assert words in command("shadows", folder, "E4", *given, status=2)
    assert command("shadows", folder, "E4") == "Nothing is marked.\n"
