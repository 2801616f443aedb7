"""All that is known of how release 0.1.0 wrote its records. Its rows are never rewritten, only read as today's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.ledger import Ledger, from_json

WORDED_RESULT = declare("comparison", RecordKind("a comparison"))
PRESET = {"detectors": ["cfa", "jpeg", "clone", "noise"], "block_size": "auto", "denoiser": "tv"}
"""Its default settings, which its runs do not record."""

_OBSERVATION_KEYS = {
    "Cut off or damaged": "cut_off",
    "Declares itself AI-generated": "generated",
    "Declares itself partly AI-generated": "generated",
    "Thumbnail shows something else": "thumbnail",
    "Content Credentials are invalid": "credentials",
    "Saved by an editor": "editor",
    "Size differs from the recorded size": "size",
    "Recorded as changed later": "dates",
    "Data after the end of the image": "trailer",
    "Metadata is damaged": "broken",
    "No camera recorded": "no_camera",
}
_CREDENTIAL_STATES = {
    "no manifest": "none",
    "remote manifest not fetched": "remote",
    "invalid": "invalid",
    "valid, unknown signer": "unknown_signer",
}


@dataclass(frozen=True)
class WordedResult:
    """Camera work, or a check of Content Credentials, kept as the words that the report printed."""

    id: int
    exhibit: int | None
    """None if it is about the case as a whole, as a grouping is."""
    file: str | None
    time: str
    kind: str
    title: str
    statement: str
    rows: Sequence[Sequence[str]]
    caveat: str
    facts: Mapping[str, Any]


def worded_results(ledger: Ledger, exhibits: int | Sequence[int] | None = None) -> list[WordedResult]:
    """Oldest first. Release 0.2.0 still kept its checks against a trust list so."""
    return [
        WordedResult(row["id"], row["exhibit"], row["attached_file"], row["time"], **from_json(row["body"]))
        for row in ledger.in_force(WORDED_RESULT, exhibits)
    ]


def description_body(body: dict[str, Any]) -> dict[str, Any]:
    """A description with keys, from one that has words alone."""
    pairs = body["observations"]
    return {name: value for name, value in body.items() if name != "observations"} | {
        "observed": [{"key": _OBSERVATION_KEYS[title], "title": title, "statement": text} for title, text in pairs],
        "credentials_state": _CREDENTIAL_STATES.get(body["credentials"], ""),
        "reader": 1,
    }
