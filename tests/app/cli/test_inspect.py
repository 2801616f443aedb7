import json

import pytest

from grainscope.case import Case
from grainscope_app.cli import main
from tests.photo_files import CAMERA_EXIF, encoded, exif, picture, with_mpf

PIXELS = picture(shape=(32, 48))
LADEN = with_mpf(encoded(PIXELS, exif=CAMERA_EXIF), (0x050000, encoded(PIXELS[..., 0])))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "写真").mkdir()
    (folder / "a.jpg").write_bytes(LADEN)
    (folder / "b.jpg").write_bytes(encoded(PIXELS, exif=exif(Orientation=6, Software="GIMP 2.10\x1b[2J")))
    return folder


def listed(capsys, *arguments, status=0):
    assert main(["inspect", *map(str, arguments), "--json"]) == status
    return json.loads(capsys.readouterr().out)


def test_json_has_the_promised_keys_and_no_position_unless_asked(folder, capsys):
    first, second = listed(capsys, folder)
    assert (first["name"], first["camera"], first["credentials"]) == ("a.jpg", "Acme One", "none")
    assert (second["width"], second["height"], second["origins"][0]) == (32, 48, "gimp")
    assert second["observations"][0].keys() == {"key", "title", "statement"}
    assert "position" not in first
    assert "33.86" not in json.dumps(first)
    first, second = listed(capsys, folder, "--gps")
    assert (first["position"], second["position"]) == ({"latitude": -33.86, "longitude": -70.5, "altitude": None}, None)


def test_an_unreadable_file_fails_alone(folder, capsys):
    (folder / "0.jpg").write_bytes(b"\xff\xd8\xff")
    bad, good, _ = listed(capsys, folder, status=1)
    assert ("cut off" in bad["problem"], bad.keys()) == (True, good.keys())


def test_the_text_form_cannot_drive_the_terminal(folder, capsys):
    assert main(["inspect", str(folder)]) == 0
    text = capsys.readouterr().out
    assert all(words in text for words in ("gain map, after the end", "as GIMP writes", "[U+001B]", "EXIF, taken"))
    assert "33.86" not in text


def test_a_laboratory_adds_an_origin(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("GRAINSCOPE_LABORATORY", str(tmp_path / "laboratory"))
    for seed, name in enumerate(("sample.jpg", "questioned.jpg")):
        (tmp_path / name).write_bytes(encoded(picture(seed), qtables="web_low"))
    assert listed(capsys, tmp_path / "questioned.jpg")[0]["origins"] == []
    assert main(["learn-origin", "../pigeon", str(tmp_path / "sample.jpg")]) == 2
    assert main(["learn-origin", "pigeon", str(tmp_path / "sample.jpg"), "--name", "Pigeon Post"]) == 0
    capsys.readouterr()
    [origin] = listed(capsys, tmp_path / "questioned.jpg")[0]["origin_details"]
    assert (origin["words"], "laboratory's" in origin["basis"]) == ("as Pigeon Post writes", True)


def test_a_carried_picture_becomes_an_exhibit_once(folder, tmp_path, capsys):
    case = str(tmp_path / "case")
    assert main(["case", "new", case]) == main(["case", "add", case, str(folder)]) == 0
    assert main(["case", "take-out", case, "a.jpg"]) == 0
    assert "1  gain map" in capsys.readouterr().out
    assert [main(["case", "take-out", case, "a.jpg", number]) for number in "112"] == [0, 0, 2]
    with Case.open(tmp_path / "case") as opened:
        made = opened.exhibits.all()[2:]
        assert [each.name for each in made] == ["a gain map.jpg"]
        assert opened.exhibits.data(made[0].id) == encoded(PIXELS[..., 0])
    assert main(["case", "describe", case]) == main(["case", "describe", case, "--exhibits", "E1"]) == 0
    assert capsys.readouterr().out.count("0 exhibits described anew") == 2
    assert main(["case", "describe", case, "--exhibits", "E2", "--history"]) == 0
    assert "Saved by an editor" in capsys.readouterr().out
