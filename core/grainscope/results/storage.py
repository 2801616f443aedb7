"""An `Analysis` as `result.json` and an archive of its maps, and back. Cases keep both, so the format only grows."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.model.analysis import Analysis
from grainscope.model.blockmap import BlockMap
from grainscope.model.condition import Condition
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outcome import Outcome
from grainscope.model.outline import Outline
from grainscope.model.rarity import Rarity
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.model.whole_picture import WholePicture

Record = dict[str, Any]


def to_json(analysis: Analysis) -> Record:
    """The content of `result.json`: every decision, without the maps."""
    record: Record = {
        "outcome": analysis.outcome.value,
        "reason": analysis.reason,
        "sha256": analysis.sha256,
        "versions": dict(analysis.versions),
        "settings": analysis.settings.to_json(),
    }
    if not analysis.width:
        return record
    applied, tried = analysis.tests_applied
    return record | {
        "width": analysis.width,
        "height": analysis.height,
        "bit_depth": analysis.bit_depth,
        "format": analysis.format,
        "remarks": list(analysis.remarks),
        "condition": analysis.condition.value,
        "history": list(analysis.history),
        "tests_applied": applied,
        "tests_tried": tried,
        "findings": [_finding_to_json(finding) for finding in analysis.findings],
        "leads": [_finding_to_json(lead) for lead in analysis.leads],
        **_rarity_to_json(analysis.rarity),
        "calibration": analysis.calibration,
        "whole_picture": asdict(analysis.whole_picture),
        "detectors": {
            name: {
                "outcome": result.outcome.value,
                "reason": result.reason,
                "findings": [_finding_to_json(finding) for finding in result.findings],
                "measurements": dict(result.measurements),
                "layers": [asdict(layer.spec) | {"limits": list(layer.spec.limits)} for layer in result.layers],
            }
            for name, result in analysis.detectors.items()
        },
    }


def pack_maps(analysis: Analysis) -> bytes:
    """The block-level maps as a NumPy `.npz`. Equal maps give equal bytes."""
    maps = {"score": analysis.score, "untestable": analysis.untestable}
    for name, result in analysis.detectors.items():
        maps |= {f"{name}.score": result.score, f"{name}.untestable": result.untestable, f"{name}.mask": result.mask}
        maps |= {f"layer.{layer.spec.key}": layer.map for layer in result.layers}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for key, found in maps.items():
            if found is not None:
                _store(archive, key, found.values)
                _store(archive, f"{key}.grid", np.array([found.cell, *found.origin], np.int64))
    return packed.getvalue()


def from_stored(record: Record, packed_maps: bytes | None = None) -> Analysis:
    """The inverse of `to_json` and `pack_maps`. Without the maps it is quick, and has no layers."""
    maps = _unpack_maps(packed_maps) if packed_maps else {}
    return Analysis(
        outcome=Outcome(record["outcome"]),
        reason=record["reason"],
        settings=Settings.from_json(record["settings"]),
        versions=record["versions"],
        sha256=record["sha256"],
        width=record.get("width", 0),
        height=record.get("height", 0),
        bit_depth=record.get("bit_depth", 0),
        format=record.get("format", ""),
        remarks=tuple(record.get("remarks", ())),
        condition=Condition(record.get("condition", Condition.OTHER)),
        history=tuple(record.get("history", ())),
        detectors={name: _result(name, result, maps) for name, result in record.get("detectors", {}).items()},
        findings=tuple(map(_finding, record.get("findings", ()))),
        score=maps.get("score"),
        untestable=maps.get("untestable"),
        leads=tuple(map(_finding, record.get("leads", ()))),
        rarity=_rarity(record),
        calibration=record.get("calibration", ""),
        whole_picture=WholePicture(**record.get("whole_picture", {})),
    )


def _store(archive: zipfile.ZipFile, name: str, values: NDArray[Any]) -> None:
    array = io.BytesIO()
    np.save(array, values, allow_pickle=False)
    archive.writestr(zipfile.ZipInfo(f"{name}.npy"), array.getvalue(), zipfile.ZIP_DEFLATED, compresslevel=1)


def _unpack_maps(packed: bytes) -> dict[str, BlockMap]:
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        grids = {key.removesuffix(".grid"): arrays[key].tolist() for key in arrays if key.endswith(".grid")}
        return {key: BlockMap(arrays[key], cell, (top, left)) for key, (cell, top, left) in grids.items()}


def _result(name: str, record: Record, maps: Mapping[str, BlockMap]) -> Result:
    specs = [LayerSpec(**spec | {"limits": tuple(spec["limits"])}) for spec in record["layers"]] if maps else []
    return Result(
        Outcome(record["outcome"]),
        record["reason"],
        tuple(map(_finding, record["findings"])),
        tuple(Layer(spec, maps[f"layer.{spec.key}"]) for spec in specs),
        score=maps.get(f"{name}.score"),
        untestable=maps.get(f"{name}.untestable"),
        mask=maps.get(f"{name}.mask"),
        measurements=record["measurements"],
    )


def _finding_to_json(finding: Finding) -> Record:
    return {
        "label": finding.label,
        "detector": finding.detector,
        "supported_by": list(finding.supported_by),
        "trace": finding.trace,
        "statement": finding.statement,
        "strength": finding.strength,
        **_rarity_to_json(finding.rarity),
        "layer": finding.layer,
        "innocent_causes": list(finding.innocent_causes),
        "undecided": finding.undecided,
        "area": finding.outline.area,
        "box": list(finding.outline.box),
        "outline": finding.outline.to_json(),
        "linked": finding.linked.to_json() if finding.linked else None,
        **({"compared": [each.to_json() for each in finding.compared]} if finding.compared else {}),
    }


def _finding(record: Record) -> Finding:
    return Finding(
        Outline.from_json(record["outline"]),
        record["trace"],
        record["statement"],
        record["strength"],
        record["layer"],
        tuple(record["innocent_causes"]),
        Outline.from_json(record["linked"]) if record["linked"] else None,
        record["undecided"],
        record["detector"],
        record["label"],
        tuple(record["supported_by"]),
        _rarity(record),
        tuple(map(Outline.from_json, record.get("compared", ()))),
    )


def _rarity_to_json(rarity: Rarity | None) -> Record:
    return {"rarity": rarity and rarity.share, "rarity_count": rarity and asdict(rarity)}


def _rarity(record: Record) -> Rarity | None:
    return Rarity(**count) if (count := record.get("rarity_count")) else None
