import numpy as np
import pytest
from PIL import Image

from grainscope.errors import GrainscopeError
from grainscope.evaluation.sets import BadMask, read_sets

SHAPE = (32, 48)
EDITED = np.zeros(SHAPE, bool)
EDITED[:16, :16] = True
PHOTO = np.zeros((*SHAPE, 3))


def write(path, pixels=PHOTO):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels.astype(np.uint8)).save(path, **({"subsampling": 0} if path.suffix == ".jpg" else {}))


def listed(folder):
    (truth_set,) = read_sets([folder])
    return truth_set.items, [(item.path.name, item.edited, item.camera) for item in truth_set.items]


def test_the_realistic_tampering_dataset_as_distributed(tmp_path):
    grey_and_white = EDITED * np.where(np.arange(48) < 8, 127, 255)
    for camera in ("Canon_60D", "Sony_A57"):
        write(tmp_path / "data-images" / camera / "tampered-realistic/D1.TIF")
        write(tmp_path / "data-images" / camera / "pristine/D1.TIF")
        write(tmp_path / "data-images" / camera / "ground-truth/D1.PNG", grey_and_white)
    items, found = listed(tmp_path)
    assert found == [("D1.TIF", edited, camera) for camera in ("Canon_60D", "Sony_A57") for edited in (True, False)]
    assert np.array_equal(items[0].truth(SHAPE), EDITED)
    assert listed(tmp_path / "data-images/Sony_A57")[1] == found[2:]


def test_columbia_as_distributed(tmp_path):
    edge_mask = np.where(EDITED[..., None], (0, 200, 0), (200, 0, 0))
    for folder, stem in (("4cam_auth", "canong3_02_sub_01"), ("4cam_splc", "nikond70_canonxt_sub_01")):
        write(tmp_path / folder / f"{stem}.tif")
        write(tmp_path / folder / "edgemask" / f"{stem}_edgemask.jpg", edge_mask)
        write(tmp_path / folder / "edgemask" / f"{stem}_edgemask_3.jpg")
        (tmp_path / folder / "Thumbs.db").write_bytes(b"none")
    items, found = listed(tmp_path)
    assert found == [("canong3_02_sub_01.tif", False, "canong3"), ("nikond70_canonxt_sub_01.tif", True, "nikond70")]
    assert np.array_equal(items[1].truth(SHAPE), EDITED)


def test_the_ringing_of_a_jpeg_mask_is_not_an_edit(tmp_path):
    edited = np.roll(EDITED, (3, 5), (0, 1))
    write(tmp_path / "Forged/A.png")
    write(tmp_path / "masks/a.jpg", edited * 255)
    assert np.array_equal(listed(tmp_path)[0][0].truth(SHAPE), edited)


@pytest.mark.parametrize(
    ("mask", "cause"),
    [(None, "a.png has no mask"), (EDITED.T * 255, "is 32×48, but its photo is 48×32"), (EDITED * 0, "marks nothing")],
)
def test_an_unusable_mask_is_named(tmp_path, mask, cause):
    write(tmp_path / "forged/a.png")
    if mask is not None:
        write(tmp_path / "masks/a.png", mask)
    with pytest.raises(BadMask, match=cause):
        listed(tmp_path)[0][0].truth(SHAPE)


def test_loose_photos_are_no_set(tmp_path):
    write(tmp_path / "a.png")
    with pytest.raises(GrainscopeError, match="is not a set"):
        read_sets([tmp_path])


def test_sets_of_one_name_stay_apart(tmp_path):
    for parent in "ab":
        write(tmp_path / parent / "set/authentic/a.png")
    assert len({each.name for each in read_sets([tmp_path / "a/set", tmp_path / "b/set"])}) == 2
