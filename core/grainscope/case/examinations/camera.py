"""Which camera took a photo, by the fingerprint of its sensor."""

from collections.abc import Iterator
from functools import partial

from grainscope.camera.rates import camera_rates
from grainscope.case.cameras import controls, groups, own_cameras  # noqa: F401  They declare their kinds of record.
from grainscope.case.cameras.register import ATTRIBUTION, StoredMatch, standing_matches
from grainscope.case.case import Case
from grainscope.case.examinations.answers import Point, Question, State, Weight
from grainscope.case.examinations.contract import Examination, Scope
from grainscope.model.settings import SENSOR
from grainscope.runtime.work import Progress


class Camera(Examination):
    key = "camera"
    studies = ("camera", "sensor")
    doing = "Sorting the cameras"

    def points(self, scope: Scope) -> Iterator[tuple[int, Point]]:
        compared = standing_matches(scope.ledger, scope.exhibits)
        models = {each.camera: each.sorted_from for each in scope.case.cameras.fingerprints()} if compared else {}
        for exhibit, matches in compared.items():
            named = described.camera if (described := scope.descriptions.get(exhibit)) else ""
            yield from ((exhibit, _of_match(camera, models[camera], named, each)) for camera, each in matches.items())
        for exhibit, standing in scope.standings.items():
            if exhibit not in compared and SENSOR in standing.tests:
                sentence = "The case holds no camera's fingerprint that it could be compared with."
                caveat, records = "Originals from the camera would give one.", (("run", str(standing.tests[SENSOR])),)
                yield (
                    exhibit,
                    Point(Question.CAMERA, State.NOT_TESTABLE, "Not testable", sentence, caveat, records=records),
                )

    def follow_up(self, case: Case, progress: Progress, jobs: int | None) -> None:
        own_cameras.catch_up(case, progress, jobs)


def _of_match(camera: str, model: str, named: str, match: StoredMatch) -> Point:
    """`model` is what the camera's references name, if the case found them itself, and `named` what the photo does."""
    point = partial(Point, Question.CAMERA, topic="match", records=((match.kind, match.key),))
    rates = partial(_rates, "resized" if match.scale < 1 else "match")
    whose = f"“{camera}” ({model})" if model else f"the camera “{camera}”"
    if match.corrected and match.matched:
        sentence = f"An earlier version matched it to {whose}, by a method that gave false matches."
        return point(State.NOT_TESTABLE, "Match again", sentence, "Do not rely on that.", Weight.NOTICE)
    if match.matched is None:
        sentence = f"It could not be compared with the fingerprint of {whose}."
        return point(State.NOT_TESTABLE, "Not testable", sentence, "That says nothing either way.")
    if not match.matched:
        sought = (
            "No fingerprint of the case's cameras was"
            if match.kind == ATTRIBUTION
            else f"The fingerprint of {whose} was not"
        )
        return point(State.NOTHING_FOUND, "No match", f"{sought} found in it.", "That excludes no camera.", rates=rates)
    # An original among its own camera's photos is no news, and a case can hold thousands.
    weight = Weight.FACT if model and named == model else Weight.MATCH
    subject = "It is a resized copy whose sensor noise" if match.scale < 1 else "Its sensor noise"
    if match.model_only:
        sentence = f"{subject} matches a pattern of {whose} that other devices of its model may share."
        caveat = "That points to the model, and not to the one device."
        return point(State.FOUND, f"Model of {camera}", sentence, caveat, weight, rates=rates)
    sentence = f"{subject} matches the fingerprint of {whose}."
    return point(State.FOUND, camera, sentence, "Devices of one model can match one another.", weight, rates=rates)


def _rates(kind: str) -> str:
    return camera_rates()[kind]
