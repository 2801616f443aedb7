"""From the public sets to `calibration.json` and `error_rates.json`."""

import json
import re
from pathlib import Path

from grainscope.decision.calibration import Calibration
from grainscope.decision.terms import MEANINGS
from grainscope.evaluation.measuring import Measurement
from grainscope.evaluation.rebuild.calibrating import calibrate
from grainscope.evaluation.rebuild.corpus import all_trials
from grainscope.evaluation.rebuild.labels import examples
from grainscope.evaluation.rebuild.measurements import measured
from grainscope.evaluation.rebuild.validation import summary, validate
from grainscope.evaluation.running import in_order
from grainscope.runtime.work import Progress, part

ACCOUNT = (
    "The rates were measured on {untouched:,} untouched photos from public collections (phones, cameras, the web and "
    "generated pages), as they were and after ordinary handling such as sending, cropping and filtering; and on "
    "{real} edits by people and models and {scripted} edits made by a script. Each file was judged by a calibration "
    "that had been fitted to other sources only. That the photos are untouched was model-labelled, from their metadata "
    "and appearance. Scripted edits do not show how a skilled forger would fare."
)


def rebuild(data: Path, corpus: Path, cache: Path, out: Path, progress: Progress) -> list[str]:
    """Write both files into `out`, and return the tables of results."""
    trials = all_trials(data, corpus, cache / "scripted")
    for trial in trials:
        if trial.make and not trial.path.exists():
            trial.make()
    photos = in_order(
        [trial.path for trial in trials],
        lambda index, _: [measured(trials[index], cache)],
        None,
        part(progress, 0, 0.95),
    )
    calibrations = calibrate(photos, [example for photo in photos if photo.trial.fitted for example in examples(photo)])
    validated = [validate(photo, calibrations.held_out[photo.trial.fold]) for photo in photos]
    # The scenarios that are only scored shrink a crop, which flatters, so the quoted rates leave them out.
    quoted = [each for each in validated if each.photo.trial.fitted]
    edits = [each.photo.trial for each in quoted if each.observation.edited]
    account = ACCOUNT.format(
        untouched=len({each.observation.source for each in quoted if not each.observation.edited}),
        real=sum(not trial.make for trial in edits),
        scripted=sum(bool(trial.make) for trial in edits),
    )
    rates = Measurement(account, [each.observation for each in quoted], [], [])
    _write(rates.table() | {"calibration": calibrations.shipped.identity}, out / "error_rates.json")
    _write(_explained(calibrations.shipped), out / "calibration.json")
    return [*summary(validated), "", *rates.text_table()]


def _explained(calibration: Calibration) -> dict[str, object]:
    used = {name for model in calibration.models.values() for name in model.terms}
    return {"meanings": {name: meaning for name, meaning in MEANINGS.items() if name in used}} | calibration.to_json()


def _write(record: dict[str, object], path: Path) -> None:
    """With each list of numbers on one line."""
    text = re.sub(r"\[[-\d.,e\s]+\]", lambda found: json.dumps(json.loads(found[0])), json.dumps(record, indent=1))
    path.write_text(text + "\n", encoding="utf-8", newline="\n")
