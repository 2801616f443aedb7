from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grainscope.analysis import Outcome, analyze, measure
from grainscope.decision.terms import TERMS
from grainscope.evaluation.generated import Sample, generate, untouched
from grainscope.evaluation.metrics import mcc
from grainscope.evaluation.screens import printout, screen
from grainscope.evaluation.text_edits import TEXT_EDITS, edit_text
from grainscope.model.condition import Condition
from grainscope.model.finding import painted
from grainscope.photo import Photo
from grainscope.registry import detector
from grainscope.results.storage import from_stored, to_json
from grainscope.selftest.detectors import known_edit
from grainscope.traces.lettering.words import _marks, find_lettering
from tests.support import run

TEXT = detector("text")
MEDIA = {"paper": printout, "screen": screen}


@cache
def picture(medium, seed=1):
    return MEDIA[medium](np.random.default_rng(seed))


def edited(medium, edit, seed=1):
    return edit_text(edit, picture(medium), np.random.default_rng(seed))


def best_overlap(sample, kind, photo=None):
    candidates = measure(TEXT, photo or sample.photo()).candidates
    masks = [painted([each.finding], sample.mask.shape) > 0 for each in candidates if each.kind == kind]
    return max((mcc(mask, sample.mask) for mask in masks), default=0)


@pytest.mark.parametrize(("medium", "condition"), [("paper", Condition.PAGE), ("screen", Condition.SCREENSHOT)])
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_untouched_print_has_its_own_condition_and_no_finding(medium, condition, seed):
    analysis = run(untouched(picture(medium, seed)).photo(), "text")
    assert (analysis.condition, analysis.outcome) == (condition, Outcome.NOTHING_FOUND)


def test_a_photo_without_print_is_not_testable():
    result = measure(TEXT, generate().photo())
    assert (result.outcome, result.candidates) == (Outcome.NOT_TESTABLE, ())


@pytest.mark.parametrize(
    ("medium", "edit", "kind"),
    [
        ("paper", "word", "text-print"),
        ("paper", "copied", "text-twin"),
        ("paper", "pixelated", "text-mosaic"),
        ("screen", "word", "text-drawing"),
        ("screen", "digit", "text-drawing"),
        ("screen", "pixelated", "text-mosaic"),
    ],
)
def test_each_edit_is_proposed_as_its_own_kind(medium, edit, kind):
    assert best_overlap(edited(medium, edit), kind) > 0.55


def test_a_word_painted_out_on_grainy_paper_is_proposed():
    pixels, mask = picture("paper").copy(), edited("paper", "erased").mask
    pixels[mask] = np.median(pixels, axis=(0, 1))
    assert best_overlap(Sample(pixels, mask), "text-paper") > 0.8


def test_a_word_pasted_between_two_compressions_lacks_the_marks():
    saved = untouched(picture("paper")).compressed(80).pixels
    sample = edit_text("word", saved, np.random.default_rng(1))
    assert best_overlap(sample, "text-marks", sample.photo(95)) > 0.55


def test_a_second_shade_in_an_interface_is_proposed():
    pixels = np.pad(picture("screen"), ((0, 120), (0, 0), (0, 0)), "edge")
    sample = untouched(pixels)
    pixels[-90:-60, 100:220] -= 2
    sample.mask[-90:-60, 100:220] = True
    assert best_overlap(sample, "text-shade") > 0.8


def drawing_statistic(pixels, name):
    candidates = measure(TEXT, untouched(pixels).photo()).candidates
    return max((each.statistics[name] for each in candidates if each.kind == "text-drawing"), default=0)


def test_a_word_from_a_jpeg_ripples_on_a_flat_screen():
    pixels, mask = picture("screen").copy(), edited("screen", "erased").mask
    assert drawing_statistic(pixels, "ripple") == 0
    pixels[mask] = untouched(pixels).compressed(75).pixels[mask]
    assert drawing_statistic(pixels, "ripple") >= 2


def test_a_gradient_is_no_second_shade():
    pixels = picture("screen")
    shaded = (pixels * np.linspace(1, 0.8, pixels.shape[1])[:, None]).round().astype(np.uint8)
    assert drawing_statistic(shaded, "second_ground") == 0


def test_a_finding_names_the_words_beside_it_and_keeps_them_in_its_record():
    sample = known_edit("text")
    analysis = run(sample.photo(), "text")
    finding = analysis.findings[0]
    assert finding.compared
    assert not any(
        sample.mask[painted([replace(finding, outline=word)], analysis.shape) > 0].mean() > 0.2
        for word in finding.compared
    )
    again = from_stored(to_json(analysis)).findings[0]
    assert [word.box for word in again.compared] == [word.box for word in finding.compared]


@pytest.mark.parametrize("orientation", [2, 3, 6, 7, 8])
def test_a_turned_file_gives_the_same_words(orientation):
    def boxes(photo):
        found = [each.finding for each in measure(TEXT, photo).candidates]
        return [[word.box for word in (each.outline, *each.compared)] for each in found]

    sample = edited("paper", "word")
    assert boxes(sample.photo(orientation=orientation)) == boxes(sample.photo())


def test_sixteen_bits_give_the_same_words():
    sample = edited("screen", "word")
    deep = Photo(sample.pixels.astype(np.uint16) * 257, 16)
    assert best_overlap(sample, "text-drawing", deep) == best_overlap(sample, "text-drawing")


def test_a_screenshot_through_a_messenger_is_not_testable():
    analysis = analyze(untouched(picture("screen")).resized(0.7).photo(75))
    assert (analysis.condition, analysis.outcome) == (Condition.SCREENSHOT, Outcome.NOT_TESTABLE)


@settings(max_examples=15)
@given(
    medium=st.sampled_from(list(MEDIA)),
    edit=st.sampled_from(TEXT_EDITS),
    seed=st.integers(0, 99),
    rows=st.integers(90, 700),
    columns=st.integers(90, 500),
    grey=st.booleans(),
)
def test_any_part_of_an_edited_page_gives_every_statistic(medium, edit, seed, rows, columns, grey):
    pixels = edited(medium, edit, seed).pixels[:rows, :columns, : 1 if grey else 3]
    for candidate in measure(TEXT, Photo(np.ascontiguousarray(pixels))).candidates:
        assert TERMS[candidate.kind].keys() <= candidate.statistics.keys()
        assert np.isfinite(list(candidate.statistics.values())).all()
        left, top, width, height = candidate.finding.outline.box
        assert min(left, top, columns - left - width, rows - top - height) >= 0


@given(st.integers(0, 999), st.floats(0.05, 0.7))
def test_marks_are_opencvs_connected_components(seed, share):
    ink = np.zeros((30, 48), np.uint8)
    ink[:, :41] = np.random.default_rng(seed).uniform(size=(30, 41)) < share
    expected = cv2.connectedComponentsWithStats(ink)[2][1:]
    expected[:, 2:4] += expected[:, :2]
    assert sorted(_marks(ink)[1].tolist()) == sorted(expected.tolist())


def test_words_and_lines_are_told_apart():
    page = np.full((200, 600), 255, np.uint8)
    for row in (50, 100, 150):
        cv2.putText(page, "paid 2048 euro", (20, row), cv2.FONT_HERSHEY_SIMPLEX, 1, 0, 1, cv2.LINE_AA)
    found = find_lettering(page)
    assert (len(found.starts), len(set(found.line))) == (9, 3)
