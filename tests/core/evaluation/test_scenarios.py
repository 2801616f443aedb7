import runpy

import pytest

from grainscope.evaluation.scenarios import make_pair
from tests.support import DATA, SHARED, needs_real_files


@needs_real_files
@pytest.mark.parametrize(("scenario", "index"), [("developed", 5), ("lossless", 6), ("resaved", 3), ("messenger", 41)])
def test_the_files_are_those_of_the_reference_script(tmp_path, scenario, index):
    photos = sorted((DATA / "cameras/authentic").iterdir())
    runpy.run_path(SHARED / "bench/forge.py")["make_pair"](scenario, index, photos, tmp_path / "theirs", 7)
    pair = make_pair(scenario, index, photos, tmp_path / "ours", 7)
    for path in (pair.forged, pair.mask, pair.twin):
        assert path.read_bytes() == (tmp_path / "theirs" / path.relative_to(tmp_path / "ours")).read_bytes()
