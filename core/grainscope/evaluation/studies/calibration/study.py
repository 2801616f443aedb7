"""From the public sets to `calibration.json` and `error_rates.json`."""

from collections.abc import Sequence

from grainscope.decision.calibration import Calibration
from grainscope.decision.terms import MEANINGS
from grainscope.evaluation.measuring import Measurement
from grainscope.evaluation.running import in_order
from grainscope.evaluation.studies.calibration import behaviour
from grainscope.evaluation.studies.calibration.corpus import MARKED, all_trials
from grainscope.evaluation.studies.calibration.labels import examples
from grainscope.evaluation.studies.calibration.measurements import Measured, folder_of, measured
from grainscope.evaluation.studies.calibration.thresholds import calibrate
from grainscope.evaluation.studies.calibration.validation import summary, validate
from grainscope.evaluation.studies.collection import Collection
from grainscope.evaluation.studies.contract import Report
from grainscope.model.settings import ZERO_SHOT
from grainscope.runtime.work import Progress, part

ACCOUNT = (
    "The rates were measured on {untouched:,} untouched pictures from public collections (phones, cameras, the web, "
    "pages and screenshots) and generated pages, as they were and after ordinary handling such as sending, cropping "
    "and filtering; and on {real} edits by people and models and {scripted:,} edits made by a script. Each file was "
    "judged by thresholds that had been fitted to other sources only. But the tests were designed with these photos in "
    "view, so more false alarms are to be expected on others. {marked} files that scored high, and proved to bear a "
    "watermark, stamp, montage or erasure, were left out. That the rest are untouched was model-labelled, from their "
    "metadata and appearance. Scripted edits do not show how a skilled forger would fare."
)
PIXELS = 12_000_000
"""What each trial is taken to have, in sharing out the memory. Most are not made yet."""


def run(collection: Collection, progress: Progress) -> Report:
    for each in (behaviour.CONDITION, *ZERO_SHOT):
        folder_of(each, collection.cache)  # Before several threads ask.
    trials = all_trials(collection)
    photos = in_order(
        [PIXELS] * len(trials),
        lambda index, _: [measured(trials[index], collection.cache)],
        None,
        part(progress, 0, 0.95),
    )
    return fitted(photos)


def fitted(photos: Sequence[Measured]) -> Report:
    """Both tables, and how the calibration does on the folds that it was not fitted to."""
    calibrations = calibrate(photos, [example for photo in photos if photo.trial.fitted for example in examples(photo)])
    validated = [validate(photo, calibrations.held_out[photo.trial.fold]) for photo in photos]
    # The scenarios that are only scored shrink a crop, which flatters, so the quoted rates leave them out.
    quoted = [each for each in validated if each.photo.trial.fitted or not each.photo.trial.make]
    edits = [each.photo.trial for each in quoted if each.observation.edited]
    account = ACCOUNT.format(
        untouched=len({each.observation.source for each in quoted if not each.observation.edited}),
        real=sum(not trial.make for trial in edits),
        scripted=sum(bool(trial.make) for trial in edits),
        marked=len(MARKED),
    )
    rates = Measurement(account, [each.observation for each in quoted], [], [])
    tables = {
        "calibration": table(calibrations.shipped),
        "error_rates": rates.table() | {"calibration": calibrations.shipped.identity},
    }
    return Report(tables, [*summary(validated), "", *rates.text_table()])


def table(calibration: Calibration) -> dict[str, object]:
    """With what its statistics mean, and the scores by which a test tells that the detectors still behave alike."""
    used = {name for model in calibration.models.values() for name in model.terms}
    meanings = {name: meaning for name, meaning in MEANINGS.items() if name in used}
    return {"meanings": meanings, "known_scores": behaviour.scores(calibration)} | calibration.to_json()
