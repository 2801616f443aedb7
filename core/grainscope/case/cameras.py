"""Camera fingerprints, and the comparisons made with them and with reference photos."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import numpy as np

from grainscope.case.database import Row
from grainscope.case.exhibits import Exhibits
from grainscope.case.ledger import Ledger, from_json
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer, LayerSpec
from grainscope.runtime.text import counted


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


@dataclass(frozen=True)
class Comparison:
    """A result in the words that the report prints."""

    kind: str
    exhibit: int | None
    """None if it is about the case as a whole, as a grouping is."""
    title: str
    statement: str
    rows: tuple[tuple[str, ...], ...] = ()
    caveat: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """JSON values for programs. The report does not print them."""
    file: str | None = None
    """Set by the case, like the fields below."""
    key: str = ""
    time: str = ""
    who: str = ""


class Cameras:
    def __init__(self, ledger: Ledger, exhibits: Exhibits) -> None:
        self._ledger = ledger
        self._exhibits = exhibits

    def add_fingerprint(
        self, camera: str, data: bytes, references: Iterable[int] = (), facts: Mapping[str, Any] | None = None
    ) -> StoredFingerprint:
        ids = list(references)
        body = {"camera": camera, "references": ids, "facts": dict(facts or {})}
        summary = f"Fingerprint of {camera} kept" + (f", from {counted(len(ids), 'reference photo')}" if ids else "")
        file = self._ledger.put("camera", ".npz", [data])
        return _fingerprint(self._ledger.revise("fingerprint", uuid4().hex, body, summary, attached_file=file))

    def fingerprints(self) -> list[StoredFingerprint]:
        return [_fingerprint(row) for row in self._ledger.in_force("fingerprint")]

    def fingerprint_data(self, fingerprint: StoredFingerprint) -> bytes:
        return self._ledger.store.read(fingerprint.file, f"The fingerprint of {fingerprint.camera}")

    def record(self, comparison: Comparison, data: bytes | None = None) -> Comparison:
        """Keep a comparison, and with it any maps as a NumPy `.npz`."""
        body = {name: getattr(comparison, name) for name in ("kind", "title", "statement", "rows", "caveat", "facts")}
        exhibit = comparison.exhibit
        summary = comparison.title + ("" if exhibit is None else f" for {self._exhibits.get(exhibit).label}")
        file = None if data is None else self._ledger.put("camera", ".npz", [data])
        return _comparison(self._ledger.revise("comparison", uuid4().hex, body, summary, exhibit, file))

    def comparisons(self, exhibit: int | None = None) -> list[Comparison]:
        """Those of one exhibit or, given None, all; oldest first."""
        return [_comparison(row) for row in self._ledger.in_force("comparison", exhibit)]

    def layer(self, comparison: Comparison) -> Layer | None:
        """Where a fingerprint is missing, if the comparison measured that."""
        if not (facts := comparison.facts.get("layer")):
            return None
        with np.load(io.BytesIO(self.comparison_data(comparison) or b"")) as maps:
            blocks = BlockMap(maps["missing"], facts["cell"], tuple(facts["origin"]))
        return Layer(LayerSpec(**facts["spec"] | {"limits": tuple(facts["spec"]["limits"])}), blocks)

    def comparison_data(self, comparison: Comparison) -> bytes | None:
        file = comparison.file
        return None if file is None else self._ledger.store.read(file, f"The data of “{comparison.title}”")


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


def _comparison(row: Row) -> Comparison:
    body = from_json(row["body"])
    body["rows"] = tuple(map(tuple, body["rows"]))
    stamp = {name: row[name] for name in ("exhibit", "key", "time", "who")}
    return Comparison(**body, **stamp, file=row["attached_file"])
