import numpy as np
import pytest

from grainscope.evaluation.cutouts import montage, unedited
from grainscope.evaluation.scenes import scene
from grainscope.photo import decode_photo


def _picture(seed, shape=(240, 320)):
    return np.asarray(scene(shape, np.random.default_rng(seed)))


@pytest.mark.parametrize("donor_shape", [(100, 90), (500, 300)])
def test_a_montage_has_its_mask_and_colours_at_full_size(donor_shape):
    sample, data = montage(_picture(1), _picture(2, donor_shape), np.random.default_rng(3))
    photo = decode_photo(data)
    assert photo.jpeg.subsampling == (1, 1)
    assert photo.shape == sample.mask.shape
    assert 0.002 < sample.mask.mean() < 0.4


def test_an_unedited_file_goes_the_same_way():
    assert decode_photo(unedited(_picture(1), np.random.default_rng(3))).jpeg.subsampling == (1, 1)
