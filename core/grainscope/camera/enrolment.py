"""From reference photos to a fingerprint: K = sum(W I) / sum(I^2), Eq. 2 of the paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grainscope.camera.fingerprint import Fingerprint, Reference
from grainscope.camera.grouping import Grouping, group_photos
from grainscope.camera.noise import extract_noise, without_shared_patterns
from grainscope.camera.results import Cause
from grainscope.camera.sources import Source
from grainscope.errors import GrainscopeError
from grainscope.photo import UnreadablePhoto
from grainscope.runtime.work import Progress, part, unwatched

DIM = 32.0
"""Added to the sum of I^2 as if it were one more photo of this level, so that dark pixels do not magnify noise."""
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
    """A fingerprint of two cameras would match both, so only references that share their noise are used."""
    grouping = _agreeing(sources, part(progress, 0, 0.4)) if len(sources) != 1 else Grouping([[0]], turns={0: 0})
    turns = {index: grouping.turns[index] for index in grouping.groups[0]}
    first = next(iter(turns.values()))
    references: dict[str, int] = {}
    products: Any = 0
    squares: Any = 0
    for number, (index, turn) in enumerate(turns.items()):
        try:
            photo = sources[index].load()
        except UnreadablePhoto as error:
            raise GrainscopeError(f"{sources[index].name}: {error}") from error
        if photo.sha256 in references:
            continue
        references[photo.sha256] = index
        step = part(progress, 0.4 + 0.55 * number / len(turns), 0.4 + 0.55 * (number + 1) / len(turns))
        noise = extract_noise(photo, progress=step)
        if obstacle := noise.obstacle():
            raise GrainscopeError(f"{sources[index].name}: {obstacle.words}")
        products = products + np.rot90(noise.residual * noise.intensity, turn - first)
        squares = squares + np.rot90(np.square(noise.intensity), turn - first)
    pattern = without_shared_patterns(np.ascontiguousarray(products / (squares + DIM**2))).astype(np.float16)
    used = tuple(Reference(sources[index].name, sha256) for sha256, index in references.items())
    causes = {index: grouping.cause(index) for index in range(len(sources)) if index not in turns}
    left_out = {index: grouping.reason(index) for index in causes}
    return Enrolment(Fingerprint(pattern, used), tuple(references.values()), left_out, causes)


def _agreeing(sources: Sequence[Source], progress: Progress) -> Grouping:
    """With exactly one group: the references to use."""
    if not sources:
        raise GrainscopeError("There are no reference photos to make a fingerprint from.")
    grouping = group_photos(sources, progress, AGREEMENT)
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
