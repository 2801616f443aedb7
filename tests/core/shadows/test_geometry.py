from itertools import combinations

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from grainscope.errors import SettingsError
from grainscope.shadows.geometry import MAX_PAIRS, Pair, check, region, solve
from grainscope.shadows.wording import Kind, statement
from tests.rendered_scenes import BEHIND, IN_FRONT, LEVEL, mirror_scene, shadow_scene


@pytest.mark.parametrize(
    ("light", "sides"), [(IN_FRONT, (True, False)), (BEHIND, (False, True)), (LEVEL, (True, True))]
)
def test_a_rendered_scene_has_no_conflict_and_its_light_is_on_the_right_side(light, sides):
    assert solve(shadow_scene(light).pairs) == (*sides, (), ())


@pytest.mark.parametrize("light", [IN_FRONT, BEHIND, LEVEL])
@pytest.mark.parametrize("moved", [0, 2, 4])
def test_a_moved_shadow_conflicts(light, moved):
    solution = solve(shadow_scene(light, moved).pairs)
    assert not solution.in_front
    assert not solution.behind
    assert moved in solution.removable
    assert set(solution.removable) <= set(solution.conflict)


def test_reflections_agree_until_one_is_moved():
    assert not solve(mirror_scene().pairs).conflict
    assert 1 in solve(mirror_scene(moved=1).pairs).removable


@settings(max_examples=60)
@given(seed=st.integers(0, 2**32 - 1), count=st.integers(2, 12))
def test_marks_that_are_as_exact_as_they_claim_never_conflict(seed, count):
    random = np.random.default_rng(seed)
    light = random.normal(size=3) * (20, 20, 20)
    objects = random.uniform((-3, -2, 6), (3, 2, 12), (count, 3))
    shadows = objects + (objects - light) / np.linalg.norm(objects - light, axis=1, keepdims=True) * 2
    radii, turns = random.uniform(1, 12, (2, count)), random.uniform(0, 2 * np.pi, (2, count))
    slips = 0.99 * radii[..., None] * np.dstack([np.cos(turns), np.sin(turns)])
    starts, ends = 2000 + 3000 * np.array([each[:, :2] / each[:, 2:] for each in (shadows, objects)]) + slips
    pairs = [Pair(tuple(start), tuple(end), *own) for start, end, own in zip(starts, ends, radii.T, strict=True)]
    solution = solve(pairs)
    behind = bool(light[2] < 0)
    assert solution.behind if behind else solution.in_front
    image = 2000 + 3000 * light[:2] / light[2]
    corners = np.array(region(pairs, (*(image - 100), 200, 200), behind)) - image
    assert cv2.pointPolygonTest(corners.astype(np.float32), (0, 0), False) >= 0


def fits(pairs):
    """By a general solver: is there a light with room to spare in every inequality?"""
    rows = np.concatenate([pair.inequalities() for pair in pairs])
    return linprog(np.zeros(3), -rows, -np.ones(len(rows)), bounds=(None, None)).success


@settings(max_examples=25, deadline=None)
@given(seed=st.integers(0, 2**32 - 1))
def test_the_conflict_is_real_and_no_smaller_one_exists(seed):
    random = np.random.default_rng(seed)
    starts = random.uniform(0, 1000, (5, 2))
    ends = starts + random.normal((0, -200), 40, (5, 2))
    pairs = [Pair(tuple(start), tuple(end), 15, 15) for start, end in zip(starts, ends, strict=True)]
    conflict = solve(pairs).conflict
    assert fits(pairs) == (not conflict)
    if conflict:
        assert not fits([pairs[index] for index in conflict])
        assert all(map(fits, combinations(pairs, len(conflict) - 1)))


def test_a_pair_whose_circles_touch_is_left_out_and_said_to_be():
    pairs = [*shadow_scene(BEHIND).pairs[:3], Pair((10, 10), (14, 10), 2, 2)]
    words = statement(Kind.SHADOWS, pairs, solve(pairs))
    assert words.startswith("One light behind the camera fits the 3 pairs.")
    assert words.endswith("pair 4.")


def test_the_same_pair_twice_is_no_conflict():
    assert not solve([Pair((0, 0), (100, 0), 2, 2)] * 2).conflict


@pytest.mark.parametrize(
    "pairs",
    [
        [Pair((0, 0), (401, 5), 1, 1)],
        [Pair((0, 0), (float("nan"), 5), 1, 1)],
        [Pair((0, 0), (50, 5), 0, 1)],
        [Pair((0, 0), (50, 5), 1, float("inf"))],
        [Pair((0, 0), (50, 5), 1, 1)] * (MAX_PAIRS + 1),
    ],
)
def test_impossible_marks_are_refused(pairs):
    with pytest.raises(SettingsError):
        check(pairs, (300, 400))
