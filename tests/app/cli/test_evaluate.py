import csv
import json
import runpy

import pytest
from PIL import Image

from grainscope.evaluation.generated import generate
from grainscope_app.cli import main
from tests.support import SHARED, needs_real_files


def add_forgery(photo, mask, seed, shape=(192, 256)):
    sample = generate(shape, seed, "retouch", period=2)
    sample.save(photo)
    mask.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(sample.mask).save(mask)


@pytest.fixture
def plain(tmp_path):
    for seed in range(2):
        add_forgery(tmp_path / f"set/forged/{seed}.png", tmp_path / f"set/masks/{seed}.png", seed)
    generate((192, 256), period=2).save(tmp_path / "set/authentic/a.png")
    return tmp_path / "set"


def evaluate(folder, out, *options):
    status = main(["evaluate", str(folder), "--out", str(out), *options])
    return status, json.loads((out / "evaluation.json").read_bytes())


def test_cameras_block_sizes_tables_and_figures(tmp_path, capsys):
    for seed, camera in enumerate(("$\\bad$ 相机", "Sony")):
        folder = tmp_path / "rtd" / camera.replace("\\", "^^")
        add_forgery(folder / "tampered-realistic/a.TIF", folder / "ground-truth/a.PNG", seed)
        generate((96, 96), seed, period=2).save(folder / "pristine/a.TIF")
    out = tmp_path / "out"
    status, record = evaluate(tmp_path / "rtd", out, "--detectors", "park", "--block-sizes", "12,8")
    assert status == 0
    rows = {(row["camera"], row["method"], row["block_size"]): row for row in record["summary"]}
    assert len(rows) == 3 * 3
    whole, cameras = rows["all", "published", 12], [rows[name, "published", 12] for name in ("$^^bad$ 相机", "Sony")]
    assert whole["mcc"] == pytest.approx((cameras[0]["mcc"] + cameras[1]["mcc"]) / 2, abs=1e-3)
    assert whole["auc"] > 0.85
    assert (whole["false_alarms"], whole["untouched"], whole["false_alarm_rate_low"]) == (2, 2, 0.1581)
    table = list(csv.DictReader((out / "summary.csv").read_text("utf-8").splitlines()))
    assert [float(row["balanced_f1"]) for row in table] == [row["balanced_f1"] for row in record["summary"]]
    assert f"{whole['mcc']:.2f}"[:3] in capsys.readouterr().out
    assert {path.name for path in out.glob("*.png")} == {"rtd-stages.png", "rtd-block-sizes.png"}


def test_bad_masks_and_files_are_named_and_the_rest_is_scored(plain, tmp_path, capsys):
    generate((64, 64)).save(plain / "forged/unmasked.png")
    Image.new("L", (5, 5), 255).save(plain / "masks/1.png")
    (plain / "authentic/empty.jpg").touch()
    status, record = evaluate(plain, tmp_path / "out", "--detectors", "ferrara")
    errors = capsys.readouterr().err
    assert status == 1
    assert all(cause in errors for cause in ("unmasked.png has no mask", "1.png is 5×5", "empty.jpg"))
    assert len(record["problems"]) == 3
    assert [record["summary"][0][key] for key in ("edited", "untouched", "failed")] == [1, 1, 1]


@pytest.mark.parametrize("options", [("--block-sizes", "4,x"), ("--block-sizes", "1")])
def test_unusable_block_sizes_are_a_wrong_call(plain, tmp_path, options):
    assert main(["evaluate", str(plain), "--out", str(tmp_path / "out"), *options]) == 2
    assert not (tmp_path / "out").exists()


@needs_real_files
@pytest.mark.parametrize("detectors", ["published", "cfa,jpeg,clone,noise"])
def test_the_figures_are_those_of_the_reference_script(plain, tmp_path, detectors):
    script = runpy.run_path(SHARED / "bench/score.py")
    main(["analyze", str(plain / "forged"), "--out", str(tmp_path / "analysed"), "--detectors", detectors])
    photos = evaluate(plain, tmp_path / "out", "--detectors", detectors)[1]["photos"]
    ours = [row for row in photos if row["edited"] and row["method"] == detectors.replace(",", "+")]
    assert len(ours) == 2
    for seed, row in enumerate(ours):
        theirs = script["pixel_figures"](
            tmp_path / f"analysed/{seed}.png", script["gray"](plain / f"masks/{seed}.png") > 0
        )
        del theirs["pointed"]
        theirs["balanced_mcc"] = theirs.pop("bal_mcc")
        assert {key: row[key] for key in theirs} == pytest.approx(theirs, abs=0.001)
