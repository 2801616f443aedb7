"""Photo -> detectors -> one `Analysis`. The window, the command line and programs all come in here."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grainscope.decision.calibration import shipped
from grainscope.decision.fusion import combine_scores, combine_untestable
from grainscope.detectors.contract import Detector
from grainscope.detectors.sensor.contract import References
from grainscope.errors import Cancelled
from grainscope.model.analysis import Analysis, explain
from grainscope.model.blockmap import BlockMap
from grainscope.model.condition import Condition
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer
from grainscope.model.outcome import Outcome, overall
from grainscope.model.result import Result
from grainscope.model.settings import SENSOR, Settings
from grainscope.model.whole_picture import WholePicture
from grainscope.photo import Photo, UnreadablePhoto, read_photo
from grainscope.registry import detector
from grainscope.runtime.version import versions
from grainscope.runtime.work import Progress, part, unwatched

if TYPE_CHECKING:
    from grainscope.methods.paper.stages import Stages

__all__ = ["Analysis", "Outcome", "Settings", "analyze", "analyze_file", "check", "stages"]

DEFAULTS = Settings()


def analyze_file(
    path: Path | str,
    settings: Settings = DEFAULTS,
    progress: Progress = unwatched,
    references: References | None = None,
) -> Analysis:
    """Read and analyse one file. One that cannot be read gives a `failed` analysis, not an exception."""
    try:
        photo = read_photo(path)
    except UnreadablePhoto as error:
        return unreadable(error, settings)
    return analyze(photo, settings, progress, references)


def unreadable(error: UnreadablePhoto, settings: Settings) -> Analysis:
    return Analysis(Outcome.FAILED, str(error), settings, versions(), error.sha256)


def analyze(
    photo: Photo, settings: Settings = DEFAULTS, progress: Progress = unwatched, references: References | None = None
) -> Analysis:
    """Run the chosen detectors. Raises `SettingsError` for unusable settings, and passes `Cancelled` on.

    `references` are the cameras that the `sensor` test tries the photo against: see `camera.sorting`.
    """
    from grainscope.decision.deciding import decide
    from grainscope.detectors.sensor.detector import with_references

    check(settings)
    chosen = [with_references(references) if name == SENSOR else detector(name) for name in settings.detectors]
    measured = {
        each.name: _guarded(each, photo, settings, part(progress, index / len(chosen), (index + 1) / len(chosen)))
        for index, each in enumerate(chosen)
    }
    calibrated = any(each.calibrated and measured[each.name].outcome is not Outcome.FAILED for each in chosen)
    condition, history, whole_picture = _as_a_whole(photo) if calibrated else (Condition.OTHER, (), WholePicture())
    shape = photo.upright_shape
    decision = decide(measured, shape, condition, shipped())
    outcome = overall(result.outcome for result in decision.results.values())
    return Analysis(
        outcome,
        explain(outcome, decision.results, len(decision.findings)),
        settings,
        versions(),
        photo.sha256,
        width=shape[1],
        height=shape[0],
        bit_depth=photo.bit_depth,
        format=photo.format,
        remarks=photo.remarks,
        condition=condition,
        history=history,
        detectors=decision.results,
        findings=decision.findings,
        score=combine_scores(decision.results, decision.findings, shape),
        untestable=combine_untestable(decision.results, shape),
        leads=decision.leads,
        rarity=decision.rarity,
        calibration=shipped().identity,
        whole_picture=whole_picture,
    )


def measure(chosen: Detector, photo: Photo, settings: Settings = DEFAULTS, progress: Progress = unwatched) -> Result:
    """One detector's maps and candidates, upright and with their shared features. Nothing is decided yet."""
    from grainscope.decision.features import with_features

    result = chosen.run(photo, settings, progress)
    return _upright(replace(result, candidates=tuple(with_features(each, photo) for each in result.candidates)), photo)


def check(settings: Settings) -> None:
    """Raise `SettingsError` if these settings cannot be used."""
    from grainscope.methods.paper.denoisers import parse_denoiser

    for name in settings.detectors:
        detector(name)
    parse_denoiser(settings.denoiser)


def stages(photo: Photo, run: Analysis | Settings = DEFAULTS, progress: Progress = unwatched) -> "Stages":
    """The paper's stages for any photo, testable or not. They are for looking at, and decide nothing."""
    from grainscope.detectors.cfa.detector import block_size
    from grainscope.methods.paper.stages import compute_stages

    settings = run if isinstance(run, Settings) else run.settings
    return compute_stages(photo, settings.block_size or block_size(photo), settings.denoiser, progress)


def _as_a_whole(photo: Photo) -> tuple[Condition, tuple[str, ...], WholePicture]:
    from grainscope.traces.condition import measure_condition
    from grainscope.traces.whole_picture import whole_picture

    return *measure_condition(photo), whole_picture(photo)


def _guarded(chosen: Detector, photo: Photo, settings: Settings, progress: Progress) -> Result:
    try:
        return measure(chosen, photo, settings, progress)
    except Cancelled:
        raise
    except Exception as error:  # One broken detector must not cost the examiner the others.
        return Result(Outcome.FAILED, f"The {chosen.name} test broke ({type(error).__name__}: {error}).")


def _upright(result: Result, photo: Photo) -> Result:
    turn = photo.shape, photo.orientation

    def turned(found: BlockMap) -> BlockMap:
        values = found.values.astype(np.float16) if found.values.dtype.kind == "f" else found.values
        return replace(found, values=values).upright(*turn)

    def placed(each: Finding) -> Finding:
        linked, compared = each.linked and each.linked.upright(*turn), (word.upright(*turn) for word in each.compared)
        return replace(each, outline=each.outline.upright(*turn), linked=linked, compared=tuple(compared))

    return replace(
        result,
        findings=tuple(map(placed, result.findings)),
        candidates=tuple(replace(each, finding=placed(each.finding)) for each in result.candidates),
        layers=tuple(Layer(layer.spec, turned(layer.map)) for layer in result.layers),
        score=result.score and turned(result.score),
        untestable=result.untestable and turned(result.untestable),
        mask=result.mask and turned(result.mask),
    )
