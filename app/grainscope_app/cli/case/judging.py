"""The examiner's judgements: of findings, of leads and of whole exhibits."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grainscope.errors import SettingsError
from grainscope.runtime.text import read_text
from grainscope_app.cli.case.arguments import (
    As,
    Exhibits,
    Folder,
    OneExhibit,
    OnQuestion,
    QuestionKey,
    RunNumber,
    box_from,
    chosen,
    run_of,
    the_one,
    worked_on,
)
from grainscope_app.cli.terminal import say

if TYPE_CHECKING:
    from grainscope.case import Case, Subject

Region = Annotated[str, typer.Argument(metavar="REGION", help="Its label, as `case show` prints it.")]
Reason = Annotated[str, typer.Argument(metavar="REASON")]


class Decision(StrEnum):
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"
    OPEN = "open"


def show(folder: Folder, exhibits: Exhibits) -> None:
    """Print exhibits' answers, findings and leads, with what examiners and reviewers have said of them."""
    from grainscope.case import Case

    with Case.open(folder, read_only=True) as case:
        for exhibit in chosen(case, exhibits):
            for line in (*_answered(case, exhibit), *_observed(case, exhibit), *_concluded(case, exhibit)):
                say(line)


def judge(
    folder: Folder,
    exhibit: OneExhibit,
    region: Region,
    decision: Annotated[Decision, typer.Argument(metavar="DECISION", case_sensitive=False)],
    reason: Reason = "",
    run: RunNumber = None,
    person: As = "",
) -> None:
    """Confirm or dismiss a finding, or a video's lead or difference; or open it again."""
    from grainscope.case import Judgement
    from grainscope.case.videos import judgements

    with worked_on(folder, person) as case:
        if case.exhibits.is_video(chosen := the_one(case, exhibit)):
            judgements.judge(case, judgements.named(case, chosen, region), Judgement(decision), reason)
        else:
            case.notes.judge(run_of(case, chosen, run).id, region.upper(), Judgement(decision), reason)
        _say_last_entry(case)


def adopt(
    folder: Folder,
    exhibit: OneExhibit,
    region: Annotated[
        str, typer.Argument(metavar="LEAD|LEFT,TOP,WIDTH,HEIGHT", help="A lead, such as L1, or an area in pixels.")
    ],
    reason: Reason = "",
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Withdraw the one with this label, such as X1.")] = False,
    run: RunNumber = None,
    person: As = "",
) -> None:
    """Make a lead or an area the examiner's own finding."""
    from grainscope.case import Note, NoteKind

    with worked_on(folder, person) as case, case.batch():
        row, own = case.triage(the_one(case, exhibit))[0], case.own_findings
        if withdraw:
            adopted = next((each for each in own.adopted(row.id) if each.label == region.upper()), None)
            if adopted is None:
                raise SettingsError(f"{row.label} has no examiner's finding {region}.")
            own.withdraw(adopted)
        elif "," in region:
            left, top, width, height = box_from(region)
            right, bottom = left + width - 1, top + height - 1
            if right >= row.width or bottom >= row.height:
                raise SettingsError(f"The area lies outside {row.label}, which is {row.width} × {row.height} pixels.")
            corners = (left, top), (right, top), (right, bottom), (left, bottom)
            adopted = own.adopt_region(case.notes.save(Note(row.id, NoteKind.REGION, points=corners)).key, reason)
        else:
            adopted = own.adopt_lead(run_of(case, row.id, run).id, region.upper(), reason)
    say(f"{'Withdrew' if withdraw else 'Recorded'} the examiner's finding {adopted.label} on {row.label}.")


def swap(
    folder: Folder,
    exhibit: OneExhibit,
    region: Region,
    reason: Reason = "",
    undo: Annotated[bool, typer.Option("--undo", help="Go back to what the test said.")] = False,
    run: RunNumber = None,
    person: As = "",
) -> None:
    """Take the other of two matching regions for the copy."""
    with worked_on(folder, person) as case:
        found = run_of(case, the_one(case, exhibit), run)
        if undo:
            case.own_findings.name_copy(found.id, region.upper(), None)
        else:
            case.own_findings.swap_sides(found.id, region.upper(), reason)
        _say_last_entry(case)


def verdict(
    folder: Folder,
    exhibits: Exhibits,
    level: Annotated[str, typer.Argument(metavar="LEVEL", help="Its words or its number in `case scale`.")] = "",
    words: Annotated[str, typer.Argument(metavar="WORDS", help="The verdict in your own words.")] = "",
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Withdraw the verdict.")] = False,
    question: OnQuestion = QuestionKey.ALTERED,
    person: As = "",
) -> None:
    """Give the examiner's verdict on exhibits, on one of the five questions."""
    from grainscope.case import Question

    asked = Question(question)
    if withdraw == bool(level):
        raise SettingsError("Give a level of the scale, or --withdraw.")
    with worked_on(folder, person) as case, case.batch():
        found = [case.exhibits.get(each) for each in chosen(case, exhibits)]
        for exhibit in found:
            if withdraw:
                case.verdicts.withdraw(exhibit.id, asked)
            else:
                case.verdicts.give(exhibit.id, level, words, asked)
        given = "no verdict" if withdraw else case.verdicts.level(level, asked)
    for exhibit in found:
        say(f"{exhibit.title}: {given}")


def scale(
    folder: Folder,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Plain text, a level on each line.")] = None,
    laboratory: Annotated[bool, typer.Option("--laboratory", help="Also make it the scale of new cases.")] = False,
    question: OnQuestion = QuestionKey.ALTERED,
) -> None:
    """Show the scale for verdicts, or change it."""
    from grainscope.case import Case, Question
    from grainscope.case.review.scale import save_laboratory_scale

    with Case.open(folder, read_only=file is None) as case:
        if file:
            case.verdicts.set_scale(read_text(file).splitlines(), Question(question))
        levels = case.verdicts.scale(Question(question))
    if laboratory:
        save_laboratory_scale(levels, Question(question))
    for number, level in enumerate(levels, 1):
        say(f"{number}  {level}")


def _answered(case: "Case", exhibit: int) -> Iterator[str]:
    from grainscope.case import State, Subject

    (row,) = case.triage(exhibit)
    yield f"{row.label} ({row.name})"
    for question, answer in row.answers.items():
        yield f"  {question.words} {answer.brief}. {answer.statement}"
        yield from (f"    {each.words}" for each in answer.further)
        rates = (each.rates() for each in answer.points if each.matters or each.topic == "tests")
        yield from (
            f"    {each}" for each in dict.fromkeys(rates) if answer.state in (State.FOUND, State.NOTHING_FOUND)
        )
        if given := row.verdicts.get(question):
            yield f"    Verdict of {_name(given.who)}: {given.level}. {given.words}".rstrip()
            yield from _opinions(case, Subject.verdict(exhibit, question))


def _observed(case: "Case", exhibit: int) -> Iterator[str]:
    from grainscope.case import Judgement, Subject

    if (standing := case.runs.standing(exhibit)) is None:
        return
    for kind, regions in (("Region", standing.findings), ("Lead", standing.leads)):
        for run, label in regions:
            found = case.runs.get(run)
            analysis = case.own_findings.with_sides(run, case.runs.analysis(found, maps=False))
            region = next(each for each in (*analysis.findings, *analysis.leads) if each.label == label)
            yield f"  {kind} {label} (run {found.number}) at {_area(region.outline.box)}: {region.statement}"
            if region.rarity:
                yield f"    {region.rarity.sentence}"
            if sides := case.own_findings.sides(run).get(label):
                yield f"    Copy named by {_name(sides.who)}: {sides.reason}"
            if (judged := case.notes.verdicts(run).get(label)) and judged.status is not Judgement.OPEN:
                yield f"    {judged.status.capitalize()} by {_name(judged.who)}: {judged.reason}"
            yield from _opinions(case, Subject.finding(exhibit, run, label))


def _concluded(case: "Case", exhibit: int) -> Iterator[str]:
    from grainscope.case import Subject
    from grainscope.case.examinations.contract import Scope, disputable_records

    scope = Scope(case, [exhibit])
    for difference in scope.differences:
        if difference.pair.questioned == exhibit:
            yield f"  Difference from {difference.reference}"
            if judged := difference.verdict:
                yield f"    {judged.status.capitalize()} by {_name(judged.who)}: {judged.reason}"
            yield from _opinions(case, Subject.difference(difference.judged))
    for each in disputable_records(scope):
        yield f"  Record {each.label}: {each.words}"
        yield from _opinions(case, each.subject)
    for adopted in case.own_findings.adopted(exhibit):
        area = _area(case.own_findings.outline(adopted).box)
        yield f"  Finding {adopted.label} of {_name(adopted.who)} at {area}: {adopted.reason}"
        yield from _opinions(case, Subject.adopted(adopted))


def _opinions(case: "Case", subject: "Subject") -> Iterator[str]:
    for opinion in case.reviews.opinions(subject.exhibit).get(subject, ()):
        stance = f"{'agree' if opinion.agrees else 'disagree'}{'d before it was changed' if opinion.outdated else 's'}"
        yield f"    {_name(opinion.who)} {stance}. {opinion.reason}".rstrip()


def _name(who: str) -> str:
    from grainscope.case import person_of

    return person_of(who) or "the examiner"


def _area(box: tuple[int, int, int, int]) -> str:
    return ",".join(map(str, box))


def _say_last_entry(case: "Case") -> None:
    say(f"{case.log.entries(case.log.head()[0] - 1)[0].summary}.")
