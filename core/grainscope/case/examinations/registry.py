"""Every examination, and what they say together."""

from collections import defaultdict
from collections.abc import Iterable

from grainscope.case.case import Case
from grainscope.case.examinations import (
    camera,
    generation,
    hash_lists,
    history,
    other_files,
    shadows,
    tests,
    versions,
    video,
    views,
)
from grainscope.case.examinations.answers import Answer, Point, Question
from grainscope.case.examinations.contract import Examination, Reviewable, Scope, disputable_records
from grainscope.case.review.second_review import Subject
from grainscope.runtime.work import Progress, part, unwatched

EXAMINATIONS: list[Examination] = [
    tests.Tests(),
    versions.Versions(),
    generation.Generation(),
    history.History(),
    other_files.OtherFiles(),
    hash_lists.HashLists(),
    camera.Camera(),
    shadows.Shadows(),
    video.Video(),
    views.Views(),
]

Answers = dict[Question, Answer]


def answers(scope: Scope, exhibits: Iterable[int]) -> dict[int, Answers]:
    """For each of these exhibits of the scope, the answer to every question."""
    said: defaultdict[tuple[int, Question], list[Point]] = defaultdict(list)
    for examination in EXAMINATIONS:
        for exhibit, point in examination.points(scope):
            said[exhibit, point.question].append(point)
    questions = tuple(Question)
    return {
        exhibit: {each: Answer.of(each, said.get((exhibit, each), ())) for each in questions} for exhibit in exhibits
    }


def reviewable(scope: Scope) -> dict[int, list[Reviewable]]:
    """By exhibit, with the verdicts first."""
    everything = [
        Reviewable(Subject.verdict(exhibit, question), question, question.verdict_words)
        for exhibit, verdicts in scope.case.verdicts.all(scope.exhibits).items()
        for question in verdicts
    ]
    everything += [each for examination in EXAMINATIONS for each in examination.reviewable(scope)]
    found = defaultdict(list)
    for each in (*everything, *disputable_records(scope)):
        found[each.subject.exhibit].append(each)
    return dict(found)


def following_up() -> list[Examination]:
    """Those that have work to do after the tests, in its order."""
    return [each for each in EXAMINATIONS if each.doing]


def follow_up(case: Case, progress: Progress = unwatched, jobs: int | None = None) -> None:
    """Do all that is done unasked after the tests."""
    waiting = following_up()
    for number, each in enumerate(waiting):
        each.follow_up(case, part(progress, number / len(waiting), (number + 1) / len(waiting)), jobs)
