"""The cameras of a case: their fingerprints, and the matches made with them. `fingerprints` makes both."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import numpy as np

from grainscope.camera.results import Match, match_words
from grainscope.case.exhibits.register import Exhibits
from grainscope.case.storage.database import Row
from grainscope.case.storage.format_1 import WordedResult, worded_results
from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.ledger import Ledger, from_json, readable_time
from grainscope.case.storage.records import Record, record_of
from grainscope.decision.corrections import CORRECTED
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer, LayerSpec
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress

if TYPE_CHECKING:
    from grainscope.case.case import Case


def _replay_match(case: "Case", record: Record, progress: Progress) -> Iterator[str]:
    from grainscope.case.cameras.fingerprints import replay_match

    return replay_match(case, record, progress)


def _replay_attribution(case: "Case", record: Record, progress: Progress) -> Iterator[str]:
    from grainscope.case.cameras.own_cameras import replay_attribution

    return replay_attribution(case, record, progress)


FINGERPRINT = declare("fingerprint", RecordKind("a fingerprint"))
MATCH = declare("camera_match", RecordKind("a camera match", replay=_replay_match, disputable=True))
ATTRIBUTION = declare(
    "camera_attribution",
    RecordKind("an attribution to a camera", replay=_replay_attribution, disputable=True, automatic=True),
)
"""The closest of the case's own cameras, as a run found it. It has the facts of a match, and no map."""
LAYER_FILE = "missing.npz"


@dataclass(frozen=True)
class StoredFingerprint:
    key: str
    camera: str
    references: tuple[int, ...]
    """The ids of the photos that it was made from."""
    facts: Mapping[str, Any]
    file: str
    time: str
    who: str

    @property
    def sorted_from(self) -> str:
        """The camera that its references name, if the case found them itself; else empty."""
        return str(self.facts.get("sorted_from", ""))

    @property
    def origin(self) -> str:
        """Its size, what it was made from, and when."""
        about = self.facts
        made = f"imported from {about['imported_from']}" if "imported_from" in about else "made"
        photos = counted(about["photos"], "photo" if self.sorted_from else "reference photo")
        photos += " whose noise agrees" * bool(self.sorted_from)
        return f"{about['size']} pixels, from {photos}; {made} on {readable_time(self.time)}"


@dataclass(frozen=True)
class StoredMatch:
    id: int
    """Of its record."""
    exhibit: int
    fingerprint: str
    """The key of the `StoredFingerprint`."""
    matched: bool | None
    pce: float | None
    reason: str
    time: str
    corrected: bool
    """Whether it was made by the method that gave false matches."""
    layer: Mapping[str, Any] | None
    """How to draw `file`, the map of where the fingerprint is missing."""
    file: str | None
    key: str = ""
    """Of its record; empty for one of format 1."""
    kind: str = MATCH
    scale: float = 1.0
    model_only: bool = False

    @property
    def words(self) -> str:
        return match_words(self.matched) + (f" ({CORRECTED})" if self.corrected else "")


def matches_in(ledger: Ledger, exhibits: int | Sequence[int] | None = None) -> list[StoredMatch]:
    """Oldest first. Those of format 1 stay beside the ones that were made again."""
    found = [
        _older_match(each)
        for each in worded_results(ledger, exhibits)
        if each.kind == "match" and "result" in each.facts
    ]
    found += [_match(row) for kind in (MATCH, ATTRIBUTION) for row in ledger.in_force(kind, exhibits)]
    return sorted(found, key=lambda each: each.id)


def standing_matches(ledger: Ledger, exhibits: Sequence[int] | None = None) -> dict[int, dict[str, StoredMatch]]:
    """For each exhibit that was compared with any camera: the latest result, by the camera's name."""
    cameras = {row["key"]: _fingerprint(row).camera for row in ledger.in_force(FINGERPRINT)}
    standing: dict[int, dict[str, StoredMatch]] = {}
    for each in matches_in(ledger, exhibits) if cameras else ():
        standing.setdefault(each.exhibit, {})[cameras[each.fingerprint]] = each
    return standing


def matched_cameras(ledger: Ledger, exhibits: Sequence[int] | None = None) -> dict[int, tuple[str, ...]]:
    """For each exhibit that was compared with any camera, those that it matches, as a list names them."""
    return {
        exhibit: tuple(
            f"{name} ({CORRECTED})" if each.corrected else name for name, each in own.items() if each.matched
        )
        for exhibit, own in standing_matches(ledger, exhibits).items()
    }


class Cameras:
    def __init__(self, ledger: Ledger, exhibits: Exhibits) -> None:
        self._ledger = ledger
        self._exhibits = exhibits

    def names(self) -> list[str]:
        named = [each.reference for each in self._exhibits.references()]
        return list(dict.fromkeys([*named, *(each.camera for each in self.fingerprints())]))

    def candidates(self) -> dict[int, str]:
        """The title of each exhibit that can be compared, by its id. Quick enough for a window, in the largest case."""
        sql = "SELECT id, label || ' (' || name || ')' FROM exhibits WHERE reference = '' ORDER BY id"
        return {row[0]: row[1] for row in self._ledger.query(sql)}

    def add_fingerprint(
        self, camera: str, data: bytes, references: Iterable[int] = (), facts: Mapping[str, Any] | None = None
    ) -> StoredFingerprint:
        ids = list(references)
        body = {"camera": camera, "references": ids, "facts": dict(facts or {})}
        summary = f"Fingerprint of {camera} kept" + (f", from {counted(len(ids), 'reference photo')}" if ids else "")
        file = self._ledger.put("camera", ".npz", [data])
        return _fingerprint(self._ledger.revise(FINGERPRINT, uuid4().hex, body, summary, attached_file=file))

    def fingerprints(self) -> list[StoredFingerprint]:
        return [_fingerprint(row) for row in self._ledger.in_force(FINGERPRINT)]

    def newest_fingerprint(self, camera: str) -> StoredFingerprint | None:
        return next((each for each in reversed(self.fingerprints()) if each.camera == camera), None)

    def matches(self, exhibit: int | None = None) -> list[StoredMatch]:
        return matches_in(self._ledger, exhibit)

    def attributions(self) -> dict[int, StoredMatch]:
        """For each photo that was tried against the cameras that the case was sorted into, the closest."""
        return {row["exhibit"]: _match(row) for row in self._ledger.in_force(ATTRIBUTION)}

    def matches_with(self, fingerprint: StoredFingerprint) -> dict[int, StoredMatch]:
        """The latest of each exhibit."""
        return {each.exhibit: each for each in self.matches() if each.fingerprint == fingerprint.key}

    def fingerprint_data(self, fingerprint: StoredFingerprint) -> bytes:
        return self._ledger.store.read(fingerprint.file, f"The fingerprint of {fingerprint.camera}")

    def layer(self, match: StoredMatch) -> Layer | None:
        """Where the fingerprint is missing, if that was measured."""
        if not (facts := match.layer) or match.file is None:
            return None
        with np.load(io.BytesIO(self._ledger.store.read(match.file, "The map of a camera match"))) as maps:
            blocks = BlockMap(maps["missing"], facts["cell"], tuple(facts["origin"]))
        return Layer(LayerSpec(**facts["spec"] | {"limits": tuple(facts["spec"]["limits"])}), blocks)

    def layers(self, exhibit: int) -> Iterator[Layer]:
        """Those of an exhibit's matches, newest first."""
        return filter(None, map(self.layer, reversed(self.matches(exhibit))))


def _fingerprint(row: Row) -> StoredFingerprint:
    body = from_json(row["body"])
    return StoredFingerprint(
        row["key"],
        body["camera"],
        tuple(body["references"]),
        body["facts"],
        row["attached_file"],
        row["time"],
        row["who"],
    )


def _match(row: Row) -> StoredMatch:
    record = record_of(row)
    facts, found = record.facts, Match.from_json(record.facts["match"])
    return StoredMatch(
        record.id,
        row["exhibit"],
        facts["fingerprint"],
        found.matched,
        found.pce,
        found.reason,
        record.time,
        corrected=False,
        layer=facts.get("layer"),
        file=record.files.get(LAYER_FILE),
        key=record.key,
        kind=record.kind,
        scale=found.scale,
        model_only=found.model_only,
    )


def _older_match(kept: WordedResult) -> StoredMatch:
    facts = kept.facts
    result = {"match": True, "no match": False}.get(facts["result"]), facts["pce"], kept.statement
    layer = facts.get("layer"), kept.file
    return StoredMatch(kept.id, kept.exhibit or 0, facts["fingerprint"], *result, kept.time, True, *layer)
