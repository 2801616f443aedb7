import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from grainscope.analysis import DEFAULTS, Analysis, Outcome
from grainscope.model.blockmap import BlockMap
from grainscope.results.files import score_picture, write_result


@given(st.integers(1, 70), st.integers(1, 70), st.sampled_from([1, 4, 8]), st.integers(0, 99))
def test_another_reader_gets_the_pictures_back_exactly(tmp_path_factory, rows, columns, cell, seed):
    score = BlockMap(np.random.default_rng(seed).random((-(-rows // cell), -(-columns // cell))), cell)
    analysis = Analysis(Outcome.NOTHING_FOUND, "", DEFAULTS, {}, "", width=columns, height=rows, score=score)
    write_result(analysis, folder := tmp_path_factory.mktemp("result"))
    for name, expected in (("score", score_picture(analysis)), ("mask", np.zeros((rows, columns)))):
        with Image.open(folder / f"{name}.png") as picture:
            picture.verify()
        with Image.open(folder / f"{name}.png") as picture:
            assert (picture.mode, np.array_equal(picture, expected)) == ("L", True)
