from dataclasses import replace

import pytest

from grainscope.camera import CAVEAT, matching
from grainscope.camera.results import Cause, Match
from grainscope.case import Case, CaseError, add_files
from grainscope.case.cameras import controls, fingerprints, groups
from grainscope.case.cameras.register import MATCH, matched_cameras
from grainscope.case.handover.replay import replay
from grainscope.decision.corrections import CORRECTED
from tests.cases import DETAILS, format_1_match
from tests.sensors import shot, write_shots


@pytest.fixture
def case(tmp_path):
    """E1 and E2 are from the camera One, E3 is from another, and E4 is no photo."""
    (tmp_path / "empty.jpg").touch()
    spliced = shot(1, 9, "splice").save(tmp_path / "spliced.png")
    with Case.create(tmp_path / "case", DETAILS) as case:
        add_files(
            case, [spliced, *write_shots(tmp_path, 1, [8]), *write_shots(tmp_path, 2, [8]), tmp_path / "empty.jpg"]
        )
        add_files(case, [*write_shots(tmp_path, 1, range(3)), *write_shots(tmp_path, 2, [0])], reference="One")
        yield case


def enrolled(case):
    return fingerprints.enrol(case, "One", [each.id for each in case.exhibits.references("One")])


def differences(case):
    return [words for each in replay(case) for words in each.differences]


def test_results_are_facts_and_replay(case):
    stored = enrolled(case)
    assert fingerprints.left_out(case, stored) == {"R4": Cause.UNLIKE_OTHERS.words}
    fingerprints.match(case, stored, [1, 2, 3, 4])
    assert groups.group(case).groups == {"Group 1": [1, 2]}
    assert matched_cameras(case.ledger) == {1: ("One",), 2: ("One",), 3: (), 4: ()}
    assert [each.facts["match"]["cause"] for each in case.records.all(MATCH)] == [
        "found",
        "found",
        "not_found",
        "unreadable",
    ]
    assert not any(CAVEAT in str(each.facts) or "carries" in str(each.facts) for each in case.records.all(MATCH))
    assert next(case.cameras.layers(1)).spec.key == "camera-missing"
    assert len(replay(case)) == 6
    assert differences(case) == []


@pytest.mark.parametrize(
    ("change", "words"),
    [({"best_pce": 75.0}, "The PCE was"), ({"cause": Cause.NOT_FOUND}, "It is now"), ({"layer": None}, "The map")],
)
def test_replay_names_a_match_that_comes_out_otherwise(case, monkeypatch, change, words):
    fingerprints.match(case, enrolled(case), [1])
    real = matching.match
    monkeypatch.setattr(matching, "match", lambda *given, **named: replace(real(*given, **named), **change))
    (difference,) = differences(case)
    assert words in difference


def test_replay_names_a_wrong_grouping_and_a_wrong_fingerprint(case):
    stored = enrolled(case)
    record = case.records.get(fingerprints.ENROLMENT, stored.key)
    case.records.add(record.kind, record.facts | {"offered": [5, 6]}, "Changed", key=record.key)
    facts = {"groups": [[1, 2, 3]], "others": [[4, "unreadable"]]}
    case.records.add(groups.GROUPING, facts, "Changed", key="")
    assert differences(case) == [
        "Other references are used: 2 now, and 3 then.",
        "E3 was “Group 1”, and is now “In no group”.",
    ]


def test_a_match_of_format_1_is_kept_marked_and_made_again(case):
    stored = enrolled(case)
    facts = {"fingerprint": stored.key, "result": "match", "pce": 108.0}
    format_1_match(case, 3, "Fingerprint of One: match", "It carries it.", facts)
    assert matched_cameras(case.ledger) == {3: (f"One ({CORRECTED})",)}
    for _ in range(2):
        fingerprints.match(case, stored, [3])
    assert [each.words for each in case.cameras.matches(3)] == [f"match ({CORRECTED})", "no match"]
    assert matched_cameras(case.ledger) == {3: ()}


def test_controls_are_counted_from_stored_runs_and_replay(case):
    result = controls.control(case, "One", 2)
    assert result == controls.controls_of(case, 2)[0]
    assert "4 reference photos" in result.statement
    assert {row[0]: row[1] for row in result.agreements}["Quantisation tables"] == "same"
    (record,) = case.records.all(controls.CONTROL)
    assert list(controls.replay_control(case, record, lambda _: None)) == []
    changed = replace(record, facts=record.facts | {"firings": [["all", 4, 4]]})
    assert list(controls.replay_control(case, changed, lambda _: None)) == ["The tests' counts differ."]
    with pytest.raises(CaseError, match="no reference photos"):
        controls.control(case, "Two", 2)


def test_a_match_survives_json():
    found = Match(Cause.FOUND, (30, 40), (300, 400), 75.5, 6, (10, 20), True)
    assert Match.from_json(found.to_json() | {"corner": [10, 20], "cause": "found"}).reason == found.reason
