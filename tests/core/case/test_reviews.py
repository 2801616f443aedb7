import shutil
from dataclasses import replace

import pytest

from grainscope.case import (
    Altered,
    Case,
    CaseError,
    Judgement,
    Note,
    Person,
    ReviewState,
    Role,
    Subject,
    WriteUp,
    add_files,
    open_items,
    person_of,
    review_state,
)
from grainscope.case.handover.bag import pack
from grainscope.case.handover.verification import verify
from grainscope.case.review.returned_reviews import take_in_review
from grainscope.case.versions import comparisons
from grainscope.case.versions.links import Pair
from grainscope_app.cli import main
from tests.cases import DETAILS, REVIEWER, as_reviewer, contents, new_case, rectangle, scripted_run, tamper, write_photo
from tests.shots import write_versions

VERDICT, FINDING = Subject.verdict(1), Subject.finding(1, 1, "A")


@pytest.fixture
def case(case):
    case.notes.judge(scripted_run(case, 1, rectangle(8, 8, 30, 30)).id, "A", Judgement.CONFIRMED, "A cut edge.")
    case.verdicts.give(1, "1", "The car was added.")
    return case


@pytest.fixture
def copy(case, tmp_path):
    with Case.open(shutil.copytree(case.folder, tmp_path / "copy")) as opened:
        yield opened


def state(case, subject):
    return review_state(case.reviews.opinions().get(subject, ()))


def review(case):
    as_reviewer(case).reviews.give(FINDING, True)
    case.reviews.give(VERDICT, False, "It may be a reflection.")
    case.notes.save(Note(1, text="See the window."))
    case.reviews.sign_off("I read all of it.")
    case.people.work_as("")


def test_each_opinion_keeps_its_maker(case):
    review(case)
    (opinion,) = case.reviews.opinions(1)[VERDICT]
    assert (person_of(opinion.who), opinion.agrees, opinion.reason) == (REVIEWER, False, "It may be a reflection.")
    assert person_of(case.verdicts.of(1).who) == person_of(case.notes.verdicts(1)["A"].who) == DETAILS.examiner
    assert (state(case, VERDICT), state(case, FINDING)) == (ReviewState.DISAGREED, ReviewState.AGREED)


def test_a_reviewer_changes_nothing_of_the_examiner_s(case):
    note = case.notes.save(Note(1, text="Mine"))
    as_reviewer(case)
    head = case.log.head()
    for attempt in (
        lambda: case.notes.judge(1, "A", Judgement.CONFIRMED, "I think so too."),
        lambda: case.verdicts.give(1, "2"),
        lambda: case.verdicts.withdraw(1),
        lambda: case.reporting.set_opinion(1, "Mine"),
        lambda: case.reporting.set_write_up(WriteUp("Mine")),
        lambda: case.reporting.set_redactions(1, [(0, 0, 5, 5)]),
        lambda: case.notes.save(replace(note, removed=True)),
        lambda: case.set_details(replace(DETAILS, examiner=REVIEWER)),
    ):
        with pytest.raises(CaseError, match=r"is a reviewer|note is by"):
            attempt()
    assert case.log.head() == head


def test_nobody_reviews_their_own_work(case):
    with pytest.raises(CaseError, match="Only a reviewer"):
        case.reviews.sign_off()
    with pytest.raises(CaseError, match="cannot also review"):
        case.people.add(Person(DETAILS.examiner.upper(), Role.REVIEWER))
    with pytest.raises(CaseError, match="not among the people"):
        case.people.work_as("Second examiner")
    case.people.add(Person("Second examiner", Role.EXAMINER))
    case.people.work_as("second examiner")
    case.verdicts.give(1, "2")
    with pytest.raises(CaseError, match="made that judgement"):
        as_reviewer(case, "Second examiner").reviews.give(VERDICT, True)


def test_a_disagreement_needs_a_reason_and_a_subject(case):
    as_reviewer(case)
    for subject, agrees, message in (
        (VERDICT, False, "reason"),
        (Subject.verdict(2), True, "no verdict"),
        (Subject.finding(1, 1, "B"), True, "no region B"),
    ):
        with pytest.raises(CaseError, match=message):
            case.reviews.give(subject, agrees)


def test_a_later_change_shows_as_unreviewed_and_housekeeping_does_not(case, tmp_path):
    review(case)
    pack(case, tmp_path / "bag.zip")
    case.reporting.issue(b"%PDF", 1, "report.pdf", True, "", case.log.head())
    assert case.reviews.sign_offs()[0].changes == ()
    case.verdicts.give(1, "1", "The car was added, and the man.")
    assert [entry.summary[:21] for entry in case.reviews.sign_offs()[0].changes] == ["Verdict on E1 revised"]
    assert (state(case, VERDICT), state(case, FINDING)) == (ReviewState.CHANGED, ReviewState.AGREED)
    assert {"changed", "changed_since_sign_off"} <= {item.key for item in open_items(case)}


@pytest.mark.parametrize("packed", [False, True])
def test_a_copy_comes_back_with_the_review_under_the_reviewer_s_name(case, copy, tmp_path, packed):
    review(copy)
    case.log.event("export", "Meanwhile")
    if packed:
        pack(copy, tmp_path / "back.zip")
    back, before = tmp_path / "back.zip" if packed else copy.folder, contents(copy.folder)
    returned = take_in_review(case, back)
    assert (len(returned.taken), returned.left) == (5, ())
    assert case.reviews.opinions() == copy.reviews.opinions()
    assert case.notes.of(1) == copy.notes.of(1)
    (signed,) = case.reviews.sign_offs()
    assert (person_of(signed.who), signed.changes) == (REVIEWER, ())
    assert person_of(case.log.entries()[-2].who) == DETAILS.examiner
    assert not verify(case, log_hash=signed.log_hash).problems
    assert contents(copy.folder) == before
    head = case.log.head()
    assert "no review that the case lacks" in take_in_review(case, back).summary
    assert case.log.head() == head


def test_what_changed_while_the_copy_was_away_is_unreviewed(case, copy):
    review(copy)
    case.verdicts.give(1, "2")
    take_in_review(case, copy.folder)
    assert (state(case, VERDICT), state(case, FINDING)) == (ReviewState.CHANGED, ReviewState.AGREED)
    assert len(case.reviews.sign_offs()[0].changes) == 1


def test_work_that_only_the_copy_has_is_named_and_not_mistaken_for_the_case_s(case, copy, tmp_path):
    for each, seed in ((case, 7), (copy, 8)):
        add_files(each, [write_photo(tmp_path / f"{seed}.png", seed)])
        each.verdicts.give(3, "1")
    as_reviewer(copy).reviews.give(Subject.verdict(3), True)
    copy.reviews.sign_off()
    returned = take_in_review(case, copy.folder)
    assert (case.reviews.opinions(), case.reviews.sign_offs()) == ({}, [])
    assert ["only the copy has" in returned.left[-2][1], "an examiner changed" in returned.left[-1][1]] == [True, True]
    assert b"8.png" in case.records.read(case.records.all("returned_copy")[0], "entries.json")


def test_a_run_in_the_copy_is_named_and_does_not_cost_the_sign_off(case, copy):
    scripted_run(copy, 2)
    review(copy)
    returned = take_in_review(case, copy.folder)
    assert [entry.action for entry, _ in returned.left] == ["run"]
    assert case.reviews.sign_offs()[0].changes == ()


def test_another_case_or_a_changed_copy_is_refused(case, copy, tmp_path):
    review(copy)
    tamper(copy.folder, "UPDATE revisions SET body = replace(body, 'false', 'true') WHERE kind = 'second_opinion'")
    head = case.log.head()
    with pytest.raises(Altered, match="does not verify"):
        take_in_review(case, copy.folder)
    with new_case(tmp_path / "other") as other, pytest.raises(CaseError, match="not a copy of this case"):
        take_in_review(case, other.folder)
    assert case.log.head() == head


def test_a_difference_from_a_version_is_open_until_it_is_judged_and_reviewed(tmp_path, capsys):
    def still_open():
        with Case.open(tmp_path / "case", read_only=True) as case:
            return {item.key for item in open_items(case) if 3 in item.exhibits} - {"not_analysed"}

    with Case.create(tmp_path / "case", DETAILS) as case:
        add_files(case, write_versions(tmp_path / "phone")[:3])
        comparisons.compare(case, Pair(1, 3))
        assert still_open() == {"unjudged_difference", "no_verdict"}
        comparisons.judge(case, Pair(1, 3), Judgement.DISMISSED, "A caption.")
        assert still_open() == {"unreviewed"}
        as_reviewer(case)
    assert main(["case", "review", str(case.folder), "E3", "disagree", "No.", "--difference", "--as", REVIEWER]) == 0
    assert still_open() == {"disagreed"}
    main(["case", "show", str(case.folder), "E3"])
    assert "Dismissed by Demo examiner: A caption.\n    Demo reviewer disagrees. No." in capsys.readouterr().out
