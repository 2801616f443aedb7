import numpy as np
from PIL import Image

from grainscope.analysis import Settings, analyze, stages
from grainscope.evaluation.generated import generate
from grainscope.render.colours import colourise
from grainscope.render.layer_files import write_layers


def test_every_layer_is_written_upright_at_full_size(tmp_path):
    photo = generate((130, 171), edit="retouch", period=2).photo(orientation=6)
    analysis = analyze(photo, Settings(("published",)))
    steps = stages(photo, analysis)
    write_layers(photo, analysis, steps, tmp_path)
    keys = [layer.spec.key for layer in steps.layers() + analysis.layers()]
    expected = {"overview.png", "layer-paper-pattern.png", *(f"layer-{key}.png" for key in keys)}
    assert {path.name for path in tmp_path.iterdir()} == expected
    assert {Image.open(tmp_path / f"layer-{key}.png").size for key in keys} == {(171, 130)}
    assert np.array_equal(np.asarray(Image.open(tmp_path / "layer-mask.png").convert("RGBA"))[..., 3], analysis.mask())
    for layer in steps.layers():
        written = np.asarray(Image.open(tmp_path / f"layer-{layer.spec.key}.png").convert("RGBA")).astype(int)
        assert np.abs(written - colourise(layer.map.full((130, 171)), layer.spec)).max() <= 5  # One step of a map.
