from dataclasses import replace
from datetime import datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from grainscope.camera.other_files import File, misfits
from grainscope.photo.metadata.position import Position

BUILD = {"format": "JPEG", "subsampling": "4:2:0"}
LONDON, ROME = Position(51.5, -0.12), Position(41.9, 12.5)


def roll(minutes=range(0, 120, 10), zone="", **changes):
    """A phone's files 1, 2 and so on. `changes` has new values for some, as `n3`."""
    files = [
        File(
            n,
            f"DCIM/IMG_{n:04}.JPG",
            "Phone",
            True,
            BUILD,
            f"{datetime(2024, 5, 6) + timedelta(minutes=at)}{zone}",
            LONDON,
        )
        for n, at in enumerate(minutes, 1)
    ]
    return [replace(each, **changes.get(f"n{each.number}", {})) for each in files]


def told(files):
    return [each[:2] for each in misfits(files)]


@given(st.lists(st.integers(0, 10**6), max_size=30), st.sampled_from(["", "+02:00"]), st.randoms())
def test_files_in_order_fit_however_they_are_listed(minutes, zone, random):
    files = roll(sorted(minutes), zone)
    random.shuffle(files)
    assert misfits(files) == []


def test_a_build_that_no_other_original_has():
    other = {"build": BUILD | {"subsampling": "4:4:4"}}
    assert misfits(roll(n4=other)) == [(4, "build", [], {"traits": ["subsampling"], "originals": 11})]
    assert told(roll(n4=other, n5=other)) == []
    resaved = other | {"is_original": False}
    assert told(roll(n4=resaved, n5=resaved)) == [(4, "build"), (5, "build")]
    assert told(roll(range(5), n4=other)) == []
    assert told(roll(n4={"build": {"format": "HEIC"}})) == []


def test_a_date_that_was_moved_but_not_a_flight_west():
    assert misfits(roll(n6={"taken": "2024-05-05 22:00:00"})) == [(6, "order", [5, 7], {})]
    assert told(roll([0, 60, 120, 480, 200, 260, 320])) == []
    assert told(roll(n6={"taken": "2024-05-05 22:00:00", "path": "Download/IMG_0006.JPG"})) == []


def test_a_gap_unless_another_file_has_the_number_or_the_files_are_a_selection():
    files = roll()
    assert misfits(files[:4] + files[6:]) == [(7, "gap", [4], {"first": 5, "last": 6, "missing": 2})]
    assert told(roll(n5={"camera": "", "path": "DCIM/IMG_0005.PNG"})) == []
    assert told(roll(range(40))[::2]) == []


def test_a_position_too_far_for_its_time():
    (misfit,) = misfits(roll(n6={"position": ROME}))
    assert (misfit.file, misfit.key, misfit.facts["minutes"]) == (6, "journey", 10)
    assert 1400 < misfit.facts["kilometres"] < 1460
    assert told(roll([0, 10], n2={"position": ROME})) == [(1, "journey"), (2, "journey")]
    assert told(roll([0, 150], n2={"position": ROME})) == []


@given(st.floats(-90, 90), st.floats(-180, 180), st.none() | st.floats(-400, 12000))
def test_a_position_is_read_back_from_its_words(north, east, height):
    position = Position(north, east, height)
    parsed = Position.parse(str(position))
    assert parsed.kilometres_to(position) < 0.001
    assert parsed.altitude == (None if height is None else round(height))
