"""People, the second review, and what is still open."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grainscope.errors import SettingsError
from grainscope_app.cli.case.arguments import (
    As,
    Exhibits,
    Folder,
    OnQuestion,
    QuestionKey,
    RunNumber,
    chosen,
    run_of,
    worked_on,
)
from grainscope_app.cli.terminal import note, progress_bar, say

if TYPE_CHECKING:
    from grainscope.case import Case, Subject

Reviewer = Annotated[str, typer.Option("--as", metavar="NAME", help="The reviewer.", show_default=False)]


class RoleName(StrEnum):
    EXAMINER = "examiner"
    REVIEWER = "reviewer"


class Stance(StrEnum):
    AGREE = "agree"
    DISAGREE = "disagree"
    WITHDRAW = "withdraw"


def people(
    folder: Folder,
    add: Annotated[str | None, typer.Option(metavar="NAME", help="Add this person, or change their entry.")] = None,
    role: Annotated[RoleName | None, typer.Option(case_sensitive=False, help="A new person is a reviewer.")] = None,
    qualifications: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
) -> None:
    """List the case's examiners and reviewers, or add one."""
    from grainscope.case import Case, Person, Role

    if add is None and (role or qualifications):
        raise SettingsError("Say with --add whom that is for.")
    with Case.open(folder, read_only=add is None) as case:
        if add is not None:
            known = case.people.named(add) or Person(add, Role.REVIEWER)
            stated = known.qualifications if qualifications is None else qualifications
            case.people.add(Person(add, Role(role or known.role), stated))
        for person in case.people.all():
            say(f"{person.role}  {person.name}  {person.qualifications}".rstrip())


def review(
    folder: Folder,
    exhibits: Exhibits,
    stance: Annotated[Stance, typer.Argument(metavar="STANCE", case_sensitive=False)],
    person: Reviewer,
    reason: Annotated[str, typer.Argument(metavar="REASON", help="Needed for a disagreement.")] = "",
    region: Annotated[
        str | None,
        typer.Option(
            "--region", "--record", metavar="LABEL", help="Review this, as `case show` labels it: A, X1, geometry-1."
        ),
    ] = None,
    difference: Annotated[
        bool, typer.Option("--difference", help="Review the judged differences from versions, and not the verdict.")
    ] = False,
    question: OnQuestion = QuestionKey.ALTERED,
    run: RunNumber = None,
) -> None:
    """As a reviewer, agree or disagree with verdicts, a finding, a difference or another record."""
    if difference and region:
        raise SettingsError("Choose --region or --difference, not both.")
    agrees = None if stance is Stance.WITHDRAW else stance is Stance.AGREE
    with worked_on(folder, person) as case:
        before = case.log.head()[0]
        with case.batch():
            for exhibit in chosen(case, exhibits):
                for subject in (
                    _differences(case, exhibit) if difference else [_subject(case, exhibit, region or question, run)]
                ):
                    case.reviews.give(subject, agrees, reason)
        for entry in case.log.entries(before):
            say(f"{entry.summary}.")


def sign_off(
    folder: Folder,
    person: Reviewer,
    statement: Annotated[str, typer.Option(metavar="TEXT", help="Printed in the report, under your name.")] = "",
) -> None:
    """As a reviewer, sign off the case as it stands. A later change shows as unreviewed."""
    from grainscope.case import ReviewState, open_items

    with worked_on(folder, person) as case:
        signed = case.reviews.sign_off(statement)
        say(f"Signed off up to log entry {signed.log_entries}, {signed.log_hash}")
        for item in open_items(case):
            if item.key in (ReviewState.UNREVIEWED, ReviewState.CHANGED):
                note(item.words)


def take_review(
    folder: Folder,
    copy: Annotated[Path, typer.Argument(metavar="COPY|FILE.zip", help="The copy that the reviewer worked on.")],
    person: As = "",
) -> None:
    """Take in a reviewer's opinions, notes and sign-off from a copy of the case."""
    from grainscope.case.review.returned_reviews import take_in_review

    with worked_on(folder, person) as case, progress_bar("Reading the copy") as progress:
        returned = take_in_review(case, copy, progress)
    for entry in returned.taken:
        say(f"taken in: {entry.summary}")
    for entry, why in returned.left:
        say(f"not taken in: {entry.summary}. {why}")
    say(returned.summary)


def status(folder: Folder, as_json: Annotated[bool, typer.Option("--json", help="A list of objects.")] = False) -> None:
    """List what is still open before the report is final."""
    from grainscope.case import Case, open_items

    with Case.open(folder, read_only=True) as case:
        items = open_items(case)
        if as_json:
            labels = {exhibit.id: exhibit.label for exhibit in case.exhibits.all() + case.exhibits.references()}
            listed = [vars(item) | {"exhibits": [labels[each] for each in item.exhibits]} for item in items]
            print(json.dumps(listed, indent=1))
            return
    for line in [item.words for item in items] or ["Nothing is open."]:
        say(line)


def _subject(case: "Case", exhibit: int, label: str, run: int | None) -> "Subject":
    from grainscope.case import Question, Subject
    from grainscope.case.examinations.contract import Scope
    from grainscope.case.examinations.registry import reviewable

    if label in tuple(Question):
        return Subject.verdict(exhibit, Question(label))
    for each in reviewable(Scope(case, [exhibit])).get(exhibit, ()) if run is None else ():
        if each.label.casefold() == label.casefold():
            return each.subject
    return Subject.finding(exhibit, run_of(case, exhibit, run).id, label.upper())


def _differences(case: "Case", exhibit: int) -> list["Subject"]:
    from grainscope.case import Subject
    from grainscope.case.versions import links

    judged = [each for each in links.differences(case.ledger, [exhibit]) if each.verdict]
    if not judged:
        raise SettingsError(f"{case.exhibits.get(exhibit).title} has no difference that the examiner has judged.")
    return [Subject.difference(each.judged) for each in judged]
