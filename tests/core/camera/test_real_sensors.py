"""Two bodies of one model, from the Dresden Image Database."""

from functools import cache

import pytest

from grainscope.camera.enrolment import enrol
from grainscope.camera.grouping import group_photos
from grainscope.camera.matching import match
from grainscope.camera.sources import Source
from grainscope.photo import read_photo
from tests.support import DATA, needs_real_files

pytestmark = needs_real_files

BODIES = ["Nikon_D70_0", "Nikon_D70_1"]


def flat_fields(body):
    return [Source.of_file(path) for path in sorted((DATA / "sensors/reference" / body).iterdir())]


@cache
def fingerprint(body):
    return enrol(flat_fields(body)).fingerprint


@pytest.mark.parametrize("path", sorted(DATA.glob("sensors/authentic/*")), ids=lambda path: path.name)
def test_each_scene_matches_its_own_body_and_not_the_other(path):
    photo = read_photo(path)
    assert [match(photo, fingerprint(body)).matched for body in BODIES] == [body in path.name for body in BODIES]


@pytest.mark.parametrize("name", ["Nikon_D100.jpg", "Nikon_D40.jpg"])
def test_other_cameras_do_not_match(name):
    """These have the same size as the two bodies. The study `camera` tries every camera."""
    photo = read_photo(DATA / "cameras/authentic" / name)
    assert not any(match(photo, fingerprint(body)).matched for body in BODIES)


def test_the_flat_fields_fall_into_two_groups():
    assert group_photos(flat_fields(BODIES[0]) + flat_fields(BODIES[1])).groups == [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]
