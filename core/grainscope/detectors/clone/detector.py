from grainscope.detectors.contract import Detector, Result
from grainscope.outcome import Outcome

DETECTOR = Detector(
    "clone", "clone", "Method.", "Limits.", (), lambda *_: Result(Outcome.NOT_TESTABLE, "Not written yet.")
)
