"""From reference photos to a fingerprint: the sum of their weighted noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grainscope.camera.clusters import QUARTERS, Cluster, Rules
from grainscope.camera.fingerprint import Fingerprint, Reference
from grainscope.camera.grouping import Grouping, gather
from grainscope.camera.noise import extract_noise, obstacle, turned
from grainscope.camera.results import Cause
from grainscope.camera.sources import Source
from grainscope.errors import GrainscopeError
from grainscope.photo import UnreadablePhoto
from grainscope.runtime.work import Progress, unwatched

AGREEMENT = 25.0
"""The PCE that confirms a reference. The examiner vouches for them, and two ordinary scenes often stay under 60."""
NAMES_LISTED = 3


@dataclass(frozen=True)
class Enrolment:
    fingerprint: Fingerprint
    used: tuple[int, ...]
    """Places in the list of sources."""
    left_out: dict[int, str]
    """With the reason. A second copy of a file is simply used once."""
    causes: dict[int, Cause]
    """The same reasons, as a case stores them."""


def enrol(sources: Sequence[Source], progress: Progress = unwatched) -> Enrolment:
    """Make one camera's fingerprint. One of two cameras would match both, so only photos that agree are used."""
    grouping = _agreeing(sources, progress) if len(sources) != 1 else _single(sources[0], progress)
    (cluster,) = grouping.clusters
    used = tuple(sorted(cluster.summed))
    references = tuple(Reference(sources[index].name, grouping.hashes[index]) for index in used)
    pattern = turned(cluster.total, QUARTERS[-cluster.turns[used[0]] % 4]).astype(np.float16)
    causes = {index: grouping.cause(index) for index in range(len(sources)) if index not in cluster.turns}
    left_out = {index: grouping.reason(index) for index in causes}
    return Enrolment(Fingerprint(pattern, references), used, left_out, causes)


def _single(source: Source, progress: Progress) -> Grouping:
    try:
        photo = source.load()
    except UnreadablePhoto as error:
        raise GrainscopeError(f"{source.name}: {error}") from error
    noise = extract_noise(photo, progress=progress)
    if cause := obstacle(noise):
        raise GrainscopeError(f"{source.name}: {cause.words}")
    return Grouping(clusters=[Cluster.of(0, noise)], hashes={0: photo.sha256})


def _agreeing(sources: Sequence[Source], progress: Progress) -> Grouping:
    """With exactly one group: the references to use."""
    if not sources:
        raise GrainscopeError("There are no reference photos to make a fingerprint from.")
    grouping = gather(sources, Rules(AGREEMENT), progress)
    if len(grouping.groups) > 1:
        listed = "; ".join(_names([sources[index] for index in group]) for group in grouping.groups[:NAMES_LISTED])
        raise GrainscopeError(
            f"The reference photos fall into {len(grouping.groups)} groups, by sensor or by size ({listed}). "
            "Enrol one group at a time."
        )
    if not grouping.groups:
        raise GrainscopeError(
            "No two of the reference photos share a fingerprint. They must come from one camera, at one size, as it "
            f"wrote them. {sources[0].name}: {grouping.reason(0)}"
        )
    return grouping


def _names(sources: Sequence[Source]) -> str:
    more = f" and {len(sources) - NAMES_LISTED} more" if len(sources) > NAMES_LISTED else ""
    return ", ".join(source.name for source in sources[:NAMES_LISTED]) + more
