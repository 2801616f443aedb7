"""Which camera took a photo, by the fingerprint of its sensor."""

from collections.abc import Iterator
from functools import partial

from grainscope.camera.rates import camera_rates
from grainscope.case.cameras import controls, groups  # noqa: F401  They declare their kinds of record.
from grainscope.case.cameras.register import MATCH, StoredMatch, standing_matches
from grainscope.case.examinations.answers import Point, Question, State, Weight
from grainscope.case.examinations.contract import Examination, Scope


class Camera(Examination):
    key = "camera"
    studies = ("camera",)

    def points(self, scope: Scope) -> Iterator[tuple[int, Point]]:
        for exhibit, matches in standing_matches(scope.ledger, scope.exhibits).items():
            yield from ((exhibit, _of_match(camera, each)) for camera, each in matches.items())


def _of_match(camera: str, match: StoredMatch) -> Point:
    point = partial(Point, Question.CAMERA, topic="match", records=((MATCH, match.key),))
    if match.corrected and match.matched:
        sentence = f"An earlier version matched it to the camera “{camera}”, by a method that gave false matches."
        return point(State.NOT_TESTABLE, "Match again", sentence, "Do not rely on that.", Weight.NOTICE)
    if match.matched is None:
        sentence = f"It could not be compared with the fingerprint of the camera “{camera}”."
        return point(State.NOT_TESTABLE, "Not testable", sentence, "That says nothing either way.")
    if match.matched:
        sentence = f"Its sensor noise matches the fingerprint of the camera “{camera}”."
        caveat = "Devices of one model can match one another."
        return point(State.FOUND, camera, sentence, caveat, Weight.MATCH, rates=_rates)
    sentence = f"The fingerprint of the camera “{camera}” was not found in it."
    return point(State.NOTHING_FOUND, "No match", sentence, "That excludes no camera.", rates=_rates)


def _rates() -> str:
    return camera_rates()["match"]
