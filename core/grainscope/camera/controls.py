"""Reference photos as controls: what the tests say of this camera's untouched photos, and how its files are made."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from grainscope.decision.error_rates import ALL, Tally
from grainscope.model.analysis import Analysis
from grainscope.model.outcome import Outcome
from grainscope.photo import Photo
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.structure import estimate_quality, read_structure
from grainscope.registry import NAMES, detector

VALUES_LISTED = 3
CAVEAT = (
    "The references are taken to be untouched on the examiner's word. Flat, featureless references set off fewer tests "
    "than ordinary scenes do. Many cameras choose their tables photo by photo; marker order and size change with "
    "settings and firmware; and the colour-filter phase changes when a photo is turned or cropped."
)

Traits = dict[str, str]
"""How a file is made, as text under the name of each trait. A trait that could not be measured is absent."""


class Firing(NamedTuple):
    test: str
    """Its name in the registry, or `ALL`."""
    tally: Tally
    """How many references it flagged, of those that it could test."""

    @property
    def title(self) -> str:
        return "Any test" if self.test == ALL else detector(self.test).title if self.test in NAMES else self.test

    def __str__(self) -> str:
        if not self.tally.of:
            return "applied to no reference"
        return f"flagged {self.tally.count} of {self.tally.of} ({self.tally.interval})"


class Agreement(NamedTuple):
    trait: str
    exhibit: str
    references: str
    same: bool | None
    """Whether any reference has the exhibit's value; None if either side was not measured."""

    @property
    def words(self) -> str:
        return {True: "same", False: "differs", None: "not measured"}[self.same]


def firings(references: Sequence[Analysis]) -> list[Firing]:
    """For each calibrated test, and then for all together."""
    outcomes: dict[str, list[Outcome]] = {}
    for analysis in references:
        for name, result in analysis.detectors.items():
            if result.outcome is not Outcome.UNCALIBRATED:
                outcomes.setdefault(name, []).append(result.outcome)
    outcomes[ALL] = [analysis.outcome for analysis in references]
    return [
        Firing(name, Tally(flagged := each.count(Outcome.INCONSISTENT), flagged + each.count(Outcome.NOTHING_FOUND)))
        for name, each in outcomes.items()
    ]


def traits(photo: Photo, analysis: Analysis | None) -> Traits:
    metadata = Metadata(photo.data)
    found = {
        "Format": f"{photo.format}, {photo.bit_depth}-bit",
        "Size": f"{max(photo.shape)} x {min(photo.shape)}",
        "Recorded camera": f"{metadata.make} {metadata.model}".strip() or "none",
        "Recorded software": metadata.software or "none",
        "Marker order": read_structure(photo.data).order,
    }
    if photo.jpeg:
        checksum = crc32(b"".join(table.astype(">u2").tobytes() for table in photo.jpeg.tables))
        found["Quantisation tables"] = f"quality about {estimate_quality(photo.jpeg).value}, CRC {checksum:08x}"
        found["Chroma subsampling"] = photo.jpeg.subsampling_words
    pattern = analysis.detectors["cfa"].measurements if analysis and "cfa" in analysis.detectors else {}
    found["Colour-filter period"] = str(pattern.get("period") or "")
    found["Colour-filter phase"] = str(pattern.get("phase") or "")
    return {name: value for name, value in found.items() if value}


def agreements(exhibit: Traits, references: Sequence[Traits]) -> list[Agreement]:
    rows = []
    for trait in dict.fromkeys(name for each in (*references, exhibit) for name in each):
        seen = Counter(each[trait] for each in references if trait in each)
        own = exhibit.get(trait, "")
        commonest = sorted(seen, key=lambda value: (value != own, -seen[value]))
        listed = [f"{value} ({seen[value]} of {len(references)})" for value in commonest[:VALUES_LISTED]]
        if len(seen) > VALUES_LISTED:
            listed.append(f"and {len(seen) - VALUES_LISTED} more")
        rows.append(Agreement(trait, own, "; ".join(listed), own in seen if own and seen else None))
    return rows
