import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from grainscope import photo
from grainscope.evaluation.generated import generate
from grainscope.render.words import QUESTIONED
from grainscope.selftest.detectors import known_edit
from grainscope_app.cli import main
from tests import cases
from tests.support import mcc


def analyze(*arguments):
    return main(["analyze", *map(str, arguments)])


def result(folder):
    return json.loads((folder / "result.json").read_bytes())


def test_it_writes_an_upright_result_mask_and_score(tmp_path):
    edited = generate((384, 512), 1, "retouch", camera_quality=92)
    path = edited.save(tmp_path / "照片 [b]x.PNG", orientation=6)
    assert analyze(path, "--out", tmp_path / "out") == 0
    folder = tmp_path / "out" / path.name
    record = result(folder)
    assert (record["outcome"], record["width"], record["height"], record["bit_depth"]) == ("inconsistent", 512, 384, 8)
    assert list(record["detectors"]) == ["cfa", "jpeg", "clone", "noise", "generator", "text", "sensor"]
    mask, score = (np.asarray(Image.open(folder / f"{name}.png")) for name in ("mask", "score"))
    assert set(np.unique(mask)) == {0, 255}
    assert mcc(mask, edited.mask) > 0.9
    assert mcc(score > 127, edited.mask) > 0.85


def test_a_bad_file_fails_alone_and_names_never_clash(tmp_path, capsys):
    for folder in "ab":
        generate((96, 128)).save(tmp_path / "in" / folder / "same.png")
    (tmp_path / "in" / "empty.jpg").touch()
    (tmp_path / "in" / "notes\x9b2J.txt").write_text("words")
    assert analyze(tmp_path / "in", "--out", tmp_path / "out") == 1
    assert {folder.name for folder in (tmp_path / "out").iterdir()} == {"empty.jpg", "same.png", "same.png-2"}
    assert result(tmp_path / "out" / "empty.jpg")["outcome"] == "failed"
    errors = capsys.readouterr().err
    assert "empty" in errors
    assert "skipped" in errors
    assert "\x9b" not in errors  # The one-character form of ESC [, which Windows too allows in a name.


def test_layers_are_written_on_request(tmp_path):
    path = generate().save(tmp_path / "a.png")
    assert analyze(path, "--out", tmp_path / "out", "--layers") == 0
    assert {"layer-cfa-strength.png", "overview.png"} <= {file.name for file in (tmp_path / "out" / "a.png").iterdir()}


@pytest.mark.parametrize(
    "option",
    [("--detectors", "x"), ("--block-size", "1"), ("--block-size", "big"), ("--denoiser", "x"), ("--jobs", "0")],
)
def test_a_wrong_call_exits_with_2_and_writes_nothing(tmp_path, option):
    assert analyze(generate((96, 128)).save(tmp_path / "a.png"), "--out", tmp_path / "out", *option) == 2
    assert not (tmp_path / "out").exists()


def test_help_loads_no_heavy_library():
    code = "import sys; from grainscope_app.cli import main; main(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "numba", "PySide6"} & set(loaded)


def test_a_cut_off_file_is_said_to_be_so(tmp_path, capsys):
    data = generate().encoded(90)
    (tmp_path / "carved.jpg").write_bytes(data[: len(data) // 2])
    assert analyze(tmp_path / "carved.jpg", "--out", tmp_path / "out") == 0
    assert "cut off" in capsys.readouterr().out


def test_an_interrupted_batch_leaves_no_empty_folder(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("grainscope_app.cli.analyze.say", interrupt)
    for seed, name in enumerate("abc"):
        generate((96, 128), seed).save(tmp_path / "in" / f"{name}.png")
    assert analyze(tmp_path / "in", "--out", tmp_path / "out", "--jobs", 1) == 130
    assert [folder.name for folder in (tmp_path / "out").iterdir()] == ["a.png"]


def test_the_longest_names_can_clash_too(tmp_path):
    for folder in "ab":
        generate((96, 128)).save(tmp_path / "in" / folder / f"{'照' * 83}ab.png")
    assert analyze(tmp_path / "in", "--out", tmp_path / "out") == 0
    assert len(list((tmp_path / "out").glob("*/result.json"))) == 2


def test_identical_files_are_analysed_once_and_each_gets_its_folder(tmp_path, monkeypatch):
    for name, seed in {"a.png": 1, "b.png": 2, "c.png": 1}.items():
        cases.write_photo(tmp_path / "in" / name, seed)
    read, analysed = photo.read_photo, []
    monkeypatch.setattr(photo, "read_photo", lambda path: analysed.append(path.name) or read(path))
    assert main(["analyze", str(tmp_path / "in"), "--out", str(tmp_path / "out")]) == 0
    a, b, c = ({each.name: each.read_bytes() for each in own.iterdir()} for own in sorted((tmp_path / "out").iterdir()))
    assert (sorted(analysed), a) == (["a.png", "b.png"], c)
    assert a != b


def test_a_changed_word_is_written_enlarged_beside_the_others(tmp_path):
    path = known_edit("text").save(tmp_path / "page.png", orientation=6)
    assert analyze(path, "--detectors", "text", "--out", tmp_path / "out") == 0
    folder = tmp_path / "out" / path.name
    assert result(folder)["findings"][0]["compared"]
    assert Image.open(folder / "words-A.png").getpixel((0, 0)) == QUESTIONED
