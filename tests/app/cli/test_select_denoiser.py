import json

from grainscope.evaluation.generated import generate
from grainscope.methods.paper.denoisers import parse_denoiser
from grainscope_app.cli import main


def test_the_sweep_selects_the_highest_rho_and_names_what_it_cannot_use(tmp_path, capsys):
    photo, tiny = generate((64, 64), period=2).save(tmp_path / "a.png"), generate((30, 30)).save(tmp_path / "tiny.png")
    out = tmp_path / "out"
    assert main(["select-denoiser", str(photo), str(tiny), "--out", str(out)]) == 1
    printed = capsys.readouterr()
    record = json.loads((out / "selection.json").read_bytes())
    assert [row["algorithm"] for row in record["best"]] == ["wavelet", "tv", "bilateral"]
    assert record["selected"] == max(record["best"], key=lambda row: row["rho"])["denoiser"]
    assert str(parse_denoiser(record["selected"])) in printed.out
    assert "tiny.png: The photo is too small" in printed.err
    assert len((out / "sweep.csv").read_text().splitlines()) == 1 + 10 + 100 * (6 * 5 + 4)
    assert (out / "sweep.png").stat().st_size
