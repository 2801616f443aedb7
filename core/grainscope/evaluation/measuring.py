"""Error rates by detector and condition, counted in source photos.

Files made from one photo are not independent trials, so within a condition each source counts once: as a false
alarm if any of its untouched files was flagged, and as found or missed by its first forgery alone. An untouched file
that a test could not be applied to does not count in that test's favour; a forgery of that kind counts as missed.
"""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from grainscope import __version__
from grainscope.analysis import DEFAULTS, Analysis, analyze_file
from grainscope.decision.error_rates import ALL, Tally
from grainscope.errors import GrainscopeError
from grainscope.evaluation.metrics import FOUND_MCC, mcc
from grainscope.evaluation.running import in_order
from grainscope.evaluation.scenarios import HEIGHT, SCENARIOS, WIDTH, large_enough, make_pair
from grainscope.evaluation.sets import BadMask, Item, TruthSet
from grainscope.model.condition import Condition
from grainscope.model.outcome import Outcome
from grainscope.model.settings import ZERO_SHOT
from grainscope.runtime.tables import aligned, write_csv
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, part, unwatched

_TWIN = re.compile(r"\d+_twin")
_COLUMBIA_CROP = re.compile(r"(.+_\d+)_sub_\d+")  # Columbia's untouched images are several crops of each photo.


@dataclass(frozen=True)
class Observation:
    """What the default tests made of one file."""

    file: str
    source: str
    edited: bool
    condition: Condition
    fired: dict[str, bool]
    """By detector, and for `ALL`: whether the edit was found, or the untouched file flagged if the test applied."""
    shape: tuple[int, int]


@dataclass(frozen=True)
class Measurement:
    corpus: str
    observations: list[Observation]
    problems: list[str]
    """A sentence for each file that could not be used."""
    remarks: list[str]

    def rates(self) -> dict[tuple[Condition, str], tuple[Tally, Tally]]:
        """False alarms and detections, for each condition that occurred."""
        rates = {}
        for condition in Condition:
            own = [each for each in self.observations if each.condition is condition]
            for name in (ALL, *ZERO_SHOT) if own else ():
                tested = [each for each in own if not each.edited and name in each.fired]
                flagged = {each.source for each in tested if each.fired[name]}
                found = [each.fired[name] for each in self._first_edits(condition)]
                alarms = Tally(len(flagged), len({each.source for each in tested}))
                rates[condition, name] = alarms, Tally(sum(found), len(found))
        return rates

    def _first_edits(self, condition: Condition) -> list[Observation]:
        edits = [each for each in self.observations if each.edited and each.condition is condition]
        return list({each.source: each for each in reversed(edits)}.values())

    def _found_by(self, condition: Condition) -> dict[str, int]:
        found = (each.fired for each in self._first_edits(condition) if each.fired[ALL])
        finders = Counter("+".join(name for name in ZERO_SHOT if fired[name]) for fired in found)
        return dict(sorted(finders.items()))

    def text_table(self) -> list[str]:
        def cells(tally: Tally) -> tuple[str, str]:
            return (f"{tally.count}/{tally.of}", f"{tally.low:.2%} to {tally.high:.2%}") if tally.of else ("-", "-")

        rows = [(key[0].words, key[1], *cells(alarms), *cells(found)) for key, (alarms, found) in self.rates().items()]
        return aligned([("condition", "test", "false alarms", "95% interval", "found", "95% interval"), *rows], 2)

    def table(self) -> dict[str, Any]:
        """In the format that `grainscope.decision.error_rates` reads."""
        rows = [
            {
                "condition": condition.value,
                "detector": name,
                "false_alarms": [alarms.count, alarms.of],
                "detections": [found.count, found.of],
            }
            | ({"found_by": self._found_by(condition)} if name == ALL else {})
            for (condition, name), (alarms, found) in self.rates().items()
        ]
        return {"version": __version__, "corpus": self.corpus, "rows": rows}

    def write(self, folder: Path) -> None:
        """Write `error_rates.json` and `files.csv`."""
        (folder / "error_rates.json").write_text(json.dumps(self.table(), indent=1) + "\n", encoding="utf-8")
        write_csv([_file_row(each) for each in self.observations], folder / "files.csv")


def measure(
    photos: Sequence[Path],
    sets: Sequence[TruthSet] = (),
    scenarios: Sequence[str] = tuple(SCENARIOS),
    seed: int = 0,
    keep: Path | None = None,
    jobs: int | None = None,
    progress: Progress = unwatched,
) -> Measurement:
    """Test untouched `photos` as they are, a forgery and a twin of each in each scenario, and ready-made `sets`.

    The forgeries are written into `keep` if it is given.
    """
    for truth_set in sets:
        if any(_TWIN.fullmatch(item.path.stem) for item in truth_set.items):
            raise GrainscopeError(
                f"The set {truth_set.name} holds scripted copies whose source photos cannot be counted. "
                "Give the photos that it was made from instead."
            )
    items = [Item(path, False) for path in photos] + [item for truth_set in sets for item in truth_set.items]
    share = len(items) / (len(items) + 2 * len(scenarios) * len(photos))
    seen = in_order(
        [item.path for item in items],
        lambda index, watch: [_observe(items[index], watch)],
        jobs,
        part(progress, 0, share),
    )
    own = {each.source: each for each in seen[: len(photos)] if isinstance(each, Observation)}
    hosts = [each for each in own.values() if large_enough(each.shape)]
    remarks = []
    if scenarios and len(hosts) < len(own):
        remarks.append(f"Not edited, being under {WIDTH}×{HEIGHT} pixels: {counted(len(own) - len(hosts), 'photo')}.")
    if scenarios and len(hosts) == 1:
        remarks.append("Nothing was edited: a splice needs a second photo.")
    forging = bool(scenarios) and len(hosts) > 1
    if forging:
        seen += _forge(hosts, scenarios, seed, keep, jobs, part(progress, share, 1))
    corpus = [f"The tests were run on {counted(len(own), 'untouched photo')}."] if own else []
    corpus += [
        f"From {len(hosts)} of them, scripted edits and untouched twins were made ({', '.join(scenarios)})."
    ] * forging
    corpus += [f"The sets of known truth were: {', '.join(each.name for each in sets)}."] if sets else []
    return Measurement(
        " ".join(corpus),
        [each for each in seen if isinstance(each, Observation)],
        [each for each in seen if isinstance(each, str)],
        remarks,
    )


def _forge(
    hosts: list[Observation],
    scenarios: Sequence[str],
    seed: int,
    keep: Path | None,
    jobs: int | None,
    progress: Progress,
) -> list[Observation | str]:
    paths = [Path(host.file) for host in hosts]
    tasks = [(scenario, index) for scenario in scenarios for index in range(len(paths))]

    def work(number: int, watch: Progress) -> list[Observation | str]:
        scenario, index = tasks[number]
        with TemporaryDirectory() as scratch:
            pair = make_pair(scenario, index, paths, keep or Path(scratch), seed)
            both = _observe(Item(pair.forged, True, mask=pair.mask), watch), _observe(Item(pair.twin, False), watch)
        return [
            each
            if isinstance(each, str)
            else replace(
                each, file=f"{scenario}/{Path(each.file).name} from {paths[index]}", source=hosts[index].source
            )
            for each in both
        ]

    return in_order([paths[index] for _, index in tasks], work, jobs, progress)


def _observe(item: Item, progress: Progress) -> Observation | str:
    """A sentence where the file cannot be used."""
    analysis = analyze_file(item.path, DEFAULTS, progress)
    if analysis.outcome is Outcome.FAILED:
        return f"{item.path}: {analysis.reason}"
    try:
        fired = _found(analysis, item) if item.edited else _flagged(analysis)
    except BadMask as error:
        return str(error)
    crop = None if item.edited else _COLUMBIA_CROP.fullmatch(item.path.stem)
    source = crop[1] if crop else analysis.sha256
    return Observation(str(item.path), source, item.edited, analysis.condition, fired, analysis.shape)


def _flagged(analysis: Analysis) -> dict[str, bool]:
    outcomes = {ALL: analysis.outcome} | {name: result.outcome for name, result in analysis.detectors.items()}
    return {name: each is Outcome.INCONSISTENT for name, each in outcomes.items() if each is not Outcome.NOT_TESTABLE}


def _found(analysis: Analysis, item: Item) -> dict[str, bool]:
    truth = item.truth(analysis.shape)
    findings = {ALL: analysis.findings} | {name: result.findings for name, result in analysis.detectors.items()}
    return {name: mcc(replace(analysis, findings=own).mask() > 0, truth) > FOUND_MCC for name, own in findings.items()}


def _file_row(seen: Observation) -> dict[str, Any]:
    words = {True: "found", False: "missed"} if seen.edited else {True: "false alarm", False: "nothing found"}
    results = {name: words[seen.fired[name]] if name in seen.fired else "not testable" for name in (ALL, *ZERO_SHOT)}
    return {
        "file": seen.file,
        "source": seen.source,
        "edited": seen.edited,
        "condition": seen.condition.value,
    } | results
