import io

import pytest
from PIL import Image

from grainscope.evaluation.generated import Sample, generate
from grainscope.model.condition import Condition
from grainscope.photo import decode_photo
from grainscope.traces.jpeg.chroma import chroma_lattice
from grainscope.traces.jpeg.history import history
from grainscope.traces.jpeg.tables import standard_table
from tests.support import is_quiet, mcc, run

SHAPE = (512, 640)


def saved_by_editor(pixels, quality):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=quality, subsampling="4:4:4")
    return decode_photo(file.getvalue())


def test_a_paste_saved_at_the_same_quality_is_found_in_the_colours():
    edited = generate(SHAPE, 1, "splice-scaled", camera_quality=85)
    analysis = run(saved_by_editor(edited.pixels, 85), "jpeg")
    assert {finding.layer for finding in analysis.findings + analysis.leads} == {"jpeg-chroma"}
    assert mcc(analysis.mask(), edited.mask) > 0.7


@pytest.mark.parametrize("second", [85, 95])
def test_saving_with_colours_at_full_size_is_no_finding_but_tells_the_first_steps(second):
    photo = saved_by_editor(generate(SHAPE, 2, camera_quality=85).pixels, second)
    analysis = run(photo, "jpeg")
    assert is_quiet(analysis)
    assert analysis.condition is Condition.RESAVED
    assert (chroma_lattice(photo).lattice.steps == standard_table(85, 1)).all()


@pytest.mark.parametrize("quality", [60, 80, 95])
def test_one_compression_leaves_no_lattice_at_half_size(quality):
    assert chroma_lattice(saved_by_editor(generate(SHAPE, 3).pixels, quality)) is None


def test_the_colours_grid_is_found_after_a_crop():
    pixels = generate(SHAPE, 2, camera_quality=80).pixels[3:, 13:]
    assert chroma_lattice(saved_by_editor(pixels, 95)).origin == (13, 3)


@pytest.mark.parametrize(("top", "left"), [(3, 0), (0, 4), (0, 7)])
def test_a_photo_cropped_along_one_side_is_tested_on_its_earlier_grid(top, left):
    edited = generate(SHAPE, 1, "splice-scaled", camera_quality=75)
    cropped = Sample(edited.pixels[top:, left:], edited.mask[top:, left:])
    photo = cropped.photo(95)
    assert history(photo).origin == (-top % 8, -left % 8)
    assert mcc(run(photo, "jpeg").mask(), cropped.mask) > 0.8
