import numpy as np
import pytest

from grainscope.camera.enrolment import enrol
from grainscope.camera.grouping import group_photos
from grainscope.camera.sources import Source
from grainscope.errors import Cancelled, GrainscopeError
from grainscope.evaluation.sensor import sensitivity
from tests.sensors import SHAPE, fingerprint_of, shot, source


def shots(body, count, shape=SHAPE):
    return [source(np.rot90(shot(body, seed, None, shape).pixels, seed), f"{body}-{seed}") for seed in range(count)]


def likeness(pattern, body):
    return np.corrcoef(pattern.ravel(), sensitivity(SHAPE, body).ravel())[0, 1]


def test_the_fingerprint_is_the_sensors_gain():
    assert likeness(fingerprint_of(1).pattern, 1) > 0.2
    assert abs(likeness(fingerprint_of(1).pattern, 2)) < 0.02


def test_turned_references_are_brought_into_line():
    turned = enrol(shots(1, 5)).fingerprint.pattern
    assert likeness(turned, 1) == pytest.approx(likeness(fingerprint_of(1).pattern, 1), abs=0.03)


def test_strangers_are_left_out_and_copies_count_once(tmp_path):
    odd_size = source(shot(1, 3).pixels[:200])
    made = enrol([shots(2, 1)[0], *shots(1, 3), shots(1, 1)[0], odd_size, Source.of_file(tmp_path / "absent.jpg")])
    assert made.used == (1, 2, 3)
    assert list(made.left_out) == [0, 5, 6]
    assert [each.name for each in made.fingerprint.references] == ["1-0", "1-1", "1-2"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (list, "no reference photos"),
        (lambda: shots(1, 2) + shots(2, 2), r"2 groups.*1-0, 1-1; 2-0, 2-1"),
        (lambda: shots(1, 1) + shots(2, 1), "No two"),
        (lambda: [source(np.zeros((*SHAPE, 3), np.uint8))], "no sensor noise"),
    ],
)
def test_references_that_make_no_one_fingerprint_are_refused(make, cause):
    with pytest.raises(GrainscopeError, match=cause):
        enrol(make())


def test_enrolment_can_be_cancelled():
    def cancel(share):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        enrol(shots(1, 3), cancel)


@pytest.mark.parametrize("shape", [SHAPE, (300, 300)])
def test_photos_are_grouped_by_body_in_any_turn(shape):
    first, second = shots(1, 5, shape), shots(2, 3, shape)
    blank = source(np.zeros((*shape, 3), np.uint8))
    grouping = group_photos(
        [second[0], *first, *shots(3, 1, shape), *second[1:], blank, source(shot(1, 0).pixels[:99])]
    )
    assert (grouping.groups, grouping.alone) == ([[1, 2, 3, 4, 5], [0, 7, 8]], [6])
    assert [grouping.outcome(index) for index in (0, 6, 9, 10)] == ["grouped", "alone", "not_testable", "not_testable"]
    assert len({(grouping.turns[1 + seed] + seed) % 4 for seed in range(5)}) == 1


def test_the_central_patch_of_an_odd_size_is_the_same_in_every_turn(monkeypatch):
    monkeypatch.setattr("grainscope.camera.grouping.WAITING_BYTES", 1)
    monkeypatch.setattr("grainscope.camera.grouping.SMALLEST_PATCH", 200)
    sources = [source(np.rot90(shot(1, seed).pixels[:383], seed)) for seed in range(4)]
    assert group_photos(sources).groups == [[0, 1, 2, 3]]


def test_photos_that_were_let_go_for_room_are_tried_again(monkeypatch):
    monkeypatch.setattr("grainscope.camera.grouping.WAITING_BYTES", 2 * SHAPE[0] * SHAPE[1])
    first, *rest = shots(1, 4)
    assert enrol([first, *shots(2, 1), *shots(3, 1), *rest]).used == (0, 3, 4, 5)
