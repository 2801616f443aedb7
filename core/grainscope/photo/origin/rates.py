"""How often origins and observations were right, as the study `origins` measured it."""

from collections.abc import Mapping
from typing import Any

from grainscope.photo.origin.names import label
from grainscope.runtime.shipped import shipped_table

FEWEST_SOURCES = 5
"""One person's files are nearly all built alike, so a route's rate rests on its sources, and not on its files."""


def described(table: Mapping[str, Any]) -> str:
    rated, unrated = [], []
    for key, route in table["routes"].items():
        (named, files), (mostly, sources) = route["files"], route["sources"]
        if sources < FEWEST_SOURCES:
            unrated.append(label(key))
        else:
            rated.append(f"{named} of {files} files from {label(key)} (most files of {mostly} of {sources} sources)")
    few = f"These had too few sources for a rate, and their files may well go unnamed: {', '.join(unrated)}. "
    (sent, originals), (doubted, _) = table["originals_as_sent"], table["originals_doubted"]
    also, others = table["others_as_sent"]
    return (
        "Public files were compared with signatures learnt from other sources only. The right route was among the "
        f"first two named for {', and for '.join(rated)}. {few if unrated else ''}Of {originals:,} camera originals, "
        f"{sent or 'none'} fitted a messenger, and {doubted or 'none'} had metadata, a thumbnail or a structure that "
        f"suggested an edit or conflicting dates. Of {others:,} pictures from the web and other sets, {also} fitted a "
        "messenger too. The files' origins were labelled by a model, from their names and headers."
    )


RATES = described(shipped_table("origin_rates"))
