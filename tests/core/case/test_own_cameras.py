import pytest

from grainscope.case import Case, Question, add_files
from grainscope.case.cameras import own_cameras
from grainscope.case.cameras.overview import camera_overviews
from grainscope.case.examinations.answers import State, Weight
from grainscope.case.handover.replay import replay
from grainscope.model.outcome import Outcome
from tests.cases import DETAILS
from tests.sensors import run_sensor, shot, sorted_case, write_originals, write_shots


@pytest.fixture
def case(tmp_path):
    with sorted_case(tmp_path) as case:
        yield case


def sortings(case):
    return [each.id for each in case.records.all(own_cameras.SORTING)]


def test_a_run_sorts_the_originals_and_tests_every_photo_against_them(case):
    rows = case.triage()
    assert [row.outcome for row in rows] == [Outcome.NOTHING_FOUND] * 8 + [Outcome.INCONSISTENT, Outcome.NOT_TESTABLE]
    points = [row.answers[Question.CAMERA].first for row in rows[7:]]
    assert [(each.state, each.brief, each.weight) for each in points] == [
        (State.FOUND, "Camera 1", Weight.FACT),
        (State.FOUND, "Camera 1", Weight.MATCH),
        (State.NOTHING_FOUND, "No match", Weight.PLAIN),
    ]
    rested_on = case.runs.analysis(case.runs.current(1)).detectors["sensor"].measurements["references"]
    assert {each["sha256"] for each in rested_on} == {row.sha256 for row in rows[1:8]}


def test_one_more_photo_redoes_nothing(case, tmp_path):
    before = sortings(case)
    add_files(case, write_originals(tmp_path, 1, [8]))
    run_sensor(case)
    own_cameras.catch_up(case)
    assert (sortings(case), len(case.runs.all())) == (before, 11)
    assert case.triage()[-1].camera_matches == ("Camera 1",)


def test_more_photos_keep_the_name_add_a_device_and_old_runs_still_replay(case, tmp_path):
    add_files(case, [*write_originals(tmp_path, 1, [8]), *write_originals(tmp_path, 2, range(4))])
    run_sensor(case)
    own_cameras.catch_up(case)
    cameras = camera_overviews(case, case.triage())
    assert [(each.name, len(each.photos), [row.id for row, _ in each.copies]) for each in cameras] == [
        ("Camera 1", 9, [9]),
        ("Camera 2", 4, [10]),
    ]
    assert [words for each in replay(case) for words in each.differences] == []


def test_a_photo_that_came_before_its_camera_is_tested_again_once(tmp_path):
    with Case.create(tmp_path / "case", DETAILS) as case:
        add_files(case, [shot(1, 20, "splice").save(tmp_path / "spliced.jpg", 92)])
        run_sensor(case)
        assert case.triage()[0].answers[Question.CAMERA].state is State.NOT_TESTABLE
        add_files(case, write_originals(tmp_path, 1, range(8)))
        for _ in range(2):
            own_cameras.catch_up(case)
        assert [run.outcome for run in case.runs.of(1)] == [Outcome.NOT_TESTABLE, Outcome.INCONSISTENT]


def test_a_match_is_tested_again_when_its_fingerprint_has_doubled(tmp_path):
    with Case.create(tmp_path / "case", DETAILS) as case:
        add_files(case, [shot(1, 20, "splice").save(tmp_path / "spliced.jpg", 92)])
        for seeds, runs in ((range(3), 1), (range(3, 5), 1), (range(5, 8), 2)):
            add_files(case, write_originals(tmp_path, 1, seeds))
            run_sensor(case)
            own_cameras.catch_up(case)
            assert len(case.runs.of(1)) == runs


def test_nothing_is_sorted_for_an_examiner_who_leaves_the_test_out(tmp_path):
    with Case.create(tmp_path / "case", DETAILS) as case:
        add_files(case, write_originals(tmp_path, 1, range(3)))
        own_cameras.catch_up(case)
        assert case.cameras.names() == []


def test_the_examiners_references_serve_the_test_under_their_name(tmp_path):
    with Case.create(tmp_path / "case", DETAILS) as case:
        add_files(case, write_shots(tmp_path, 1, range(3)), reference="Item 4")
        add_files(case, write_shots(tmp_path, 1, [20]))
        run_sensor(case)
        assert case.triage()[0].camera_matches == ("Item 4, as sorted",)
