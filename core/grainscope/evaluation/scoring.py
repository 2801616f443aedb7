"""Run methods on sets of known truth, and average their scores by camera and by set."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from grainscope.analysis import analyze
from grainscope.decision.error_rates import Tally
from grainscope.evaluation.metrics import BALANCED, FOUND_MCC, METRICS, pixel_metrics
from grainscope.evaluation.running import in_order
from grainscope.evaluation.sets import BadMask, Item, TruthSet
from grainscope.model.outcome import Outcome
from grainscope.model.settings import Settings
from grainscope.photo import UnreadablePhoto, read_photo
from grainscope.photo.summary import summarise
from grainscope.registry import detector
from grainscope.results.files import score_picture
from grainscope.runtime.work import Progress, part, unwatched

ALL_CAMERAS = "all"
UNKNOWN_CAMERA = "unknown"
_SIZED = "published"  # The one detector whose result depends on the block size.
# What an empty mask and a flat score get, but for accuracy, which needs the truth: a file that fails earns nothing.
_MISS = dict.fromkeys(METRICS + BALANCED, 0.0) | {"auc": 0.5, "balanced_auc": 0.5}


@dataclass(frozen=True)
class Scored:
    """One method on one photo."""

    set: str
    item: Item
    method: Settings
    outcome: Outcome
    alarm: bool = False
    metrics: dict[str, float] = field(default_factory=dict)
    """Empty for an untouched photo."""


@dataclass(frozen=True)
class Summary:
    """One method on one camera's photos of a set, or on all of them."""

    set: str
    camera: str
    method: Settings
    found: Tally
    false_alarms: Tally
    not_testable: int
    failed: int
    metrics: dict[str, float]
    """Means over all edited photos: a miss or an abstention counts."""


@dataclass(frozen=True)
class Evaluation:
    scores: list[Scored]
    problems: list[str]
    """A sentence for each photo that could not be read, or that was left out because of its mask."""

    def summaries(self) -> list[Summary]:
        """For each set, all its photos, and then each camera's unless none is known."""
        groups: defaultdict[tuple[str, str, Settings], list[Scored]] = defaultdict(list)
        with_cameras = {each.set for each in self.scores if each.item.camera}
        for each in self.scores:
            groups[each.set, ALL_CAMERAS, each.method].append(each)
            if each.set in with_cameras:
                groups[each.set, each.item.camera or UNKNOWN_CAMERA, each.method].append(each)
        sets = list(dict.fromkeys(each.set for each in self.scores))
        order = sorted(groups, key=lambda key: (sets.index(key[0]), key[1] != ALL_CAMERAS, key[1]))
        return [_summary(*key, groups[key]) for key in order]


def method_name(method: Settings) -> str:
    return "+".join(method.detectors)


def methods(settings: Settings, block_sizes: Sequence[int] = ()) -> list[Settings]:
    """The calibrated detectors together, then each detector alone, then the paper's method at each block size."""
    calibrated = tuple(name for name in settings.detectors if detector(name).calibrated)
    together = [replace(settings, detectors=calibrated)] if len(calibrated) > 1 else []
    alone = [replace(settings, detectors=(name,)) for name in settings.detectors if name != _SIZED or not block_sizes]
    return together + alone + [replace(settings, detectors=(_SIZED,), block_size=size) for size in block_sizes]


def evaluate(
    sets: Sequence[TruthSet], chosen: Sequence[Settings], jobs: int | None = None, progress: Progress = unwatched
) -> Evaluation:
    """Each method's mask and score are exactly those that `analyze` writes with its settings."""
    items = [(truth_set.name, item) for truth_set in sets for item in truth_set.items]
    paths = [item.path for _, item in items]
    done = in_order(paths, lambda index, watch: [_score(*items[index], chosen, watch)], jobs, progress)
    return Evaluation(
        [score for each in done for score in each.scores], [problem for each in done for problem in each.problems]
    )


def _score(set_name: str, item: Item, chosen: Sequence[Settings], progress: Progress) -> Evaluation:
    try:
        photo = read_photo(item.path)
        truth = item.truth(photo.upright_shape) if item.edited else None
    except BadMask as error:
        return Evaluation([], [f"{error} The photo is left out."])
    except UnreadablePhoto as error:
        metrics = _MISS if item.edited else {}
        failed = [Scored(set_name, item, method, Outcome.FAILED, metrics=metrics) for method in chosen]
        return Evaluation(failed, [f"{item.path}: {error}"])
    item = replace(item, camera=item.camera or summarise(photo).camera)
    scores, problems = [], []
    for number, method in enumerate(chosen):
        analysis = analyze(photo, method, part(progress, number / len(chosen), (number + 1) / len(chosen)))
        mask = analysis.mask() > 0
        metrics = {} if truth is None else pixel_metrics(mask, score_picture(analysis), truth)
        alarm = truth is None and (analysis.outcome is Outcome.INCONSISTENT or bool(mask.any()))
        scores.append(Scored(set_name, item, method, analysis.outcome, alarm, metrics))
        if analysis.outcome is Outcome.FAILED:
            problems.append(f"{item.path}: {analysis.reason}")
    return Evaluation(scores, list(dict.fromkeys(problems)))


def _summary(set_name: str, camera: str, method: Settings, scores: list[Scored]) -> Summary:
    edited = [each.metrics for each in scores if each.item.edited]
    untouched = [each for each in scores if not each.item.edited and each.outcome is not Outcome.FAILED]
    outcomes = [each.outcome for each in scores]
    return Summary(
        set_name,
        camera,
        method,
        Tally(sum(metrics["mcc"] > FOUND_MCC for metrics in edited), len(edited)),
        Tally(sum(each.alarm for each in untouched), len(untouched)),
        outcomes.count(Outcome.NOT_TESTABLE),
        outcomes.count(Outcome.FAILED),
        {name: fmean(metrics[name] for metrics in edited) for name in METRICS + BALANCED} if edited else {},
    )
