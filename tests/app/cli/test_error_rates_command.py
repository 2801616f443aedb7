import csv
import json
import shutil

import pytest

from grainscope.evaluation import scenarios
from grainscope.evaluation.generated import generate
from grainscope_app.cli import main


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.setattr(scenarios, "HEIGHT", 192)
    monkeypatch.setattr(scenarios, "WIDTH", 256)
    for seed, shape in enumerate([(208, 272), (272, 208), (100, 100)]):
        generate(shape, seed).save(tmp_path / f"set/authentic/{seed}.jpg", quality=92)
    return tmp_path / "set/authentic"


def test_one_command_measures_rates_in_source_photos(photos, tmp_path, capsys):
    shutil.copy(photos / "0.jpg", photos / "duplicate.jpg")
    out = tmp_path / "out"
    assert main(["error-rates", str(photos), "--set", str(photos.parent), "--out", str(out), "--keep"]) == 0
    table = json.loads((out / "error_rates.json").read_bytes())
    files = list(csv.DictReader((out / "files.csv").read_text("utf-8").splitlines()))
    assert len(files) == 4 + 4 + 2 * 2 * len(scenarios.SCENARIOS)
    assert len({row["source"] for row in files}) == 3
    assert "on 3 untouched photos. From 2 of them, scripted edits" in table["corpus"]
    assert 0 < max(row["false_alarms"][1] for row in table["rows"]) <= 3
    assert max(row["detections"][1] for row in table["rows"]) == 2
    assert "Not edited, being under" in capsys.readouterr().err

    assert main(["error-rates", "--set", str(out / "scenarios/resaved"), "--out", str(out)]) == 1
    assert "source photos cannot be counted" in capsys.readouterr().err


def test_wrong_calls(photos, tmp_path):
    assert main(["error-rates", "--out", str(tmp_path / "out")]) == 2
    assert main(["error-rates", str(photos), "--scenarios", "printed", "--out", str(tmp_path / "out")]) == 2
