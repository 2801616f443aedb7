"""Two cameras in one photo. Content changes how strong the pattern is; only another source changes which it is."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.cfa.phase_model import CHANCE, FITTED_QUADS, MIN_SUCCESS, PHASES, RIDGE, Floats, PhaseModel
from grainscope.detectors.cfa.sampling import Sites
from grainscope.runtime.work import Progress, part
from grainscope.traces import planes
from grainscope.traces.regions import Region, opened, regions_of, tv_denoised

Patches = NDArray[np.bool_]

_CONTRASTS = np.array([[1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]], np.float32)
SHRINKAGE = 0.1
"""Added to a patch's own covariance before it is whitened by it, since a patch has few samples."""
FEWEST_PATCHES = 8
SMALLEST_GUEST = 24
"""Patches. One odd thing in the scene can fill fewer, and a smaller paste is left to the test for absence."""
SEED_SHARE = 0.07
MOST_ALIKE, LEAST_SEPARATION = 0.92, 1.55
"""Groups whose patterns have a larger cosine, or whose separation exceeds that cosine by less, are one source."""
SAME_COLOUR = 0.2
SAME_CONTRAST = 0.8
"""Patches are compared only with those whose channels and contrast differ by less than this, as logarithms."""
BUSIEST = 90.0
"""Detail of more energy than this, in squared levels, is fine enough to beat with the mosaic and mimic a pattern."""
BORDER_COST = 1.0
CONTENT_WEIGHT = 0.3
"""For the outline alone, the look of the noise counts a little too."""


@dataclass(frozen=True, eq=False)
class TwoSources:
    preference: Floats
    """For each cell: above 0 the smaller source explains it better, below 0 the larger."""
    unsmoothed: Floats
    regions: list[Region]
    statistics: dict[str, float]
    host: PhaseModel


def find_two_sources(cells: Sites, testable: Patches, period: int, progress: Progress) -> TwoSources | None:
    photo = cells.photo
    patches = Sites.patches(photo, period)
    # A change of colour changes the pattern too, which can be allowed for only while the colours are there.
    if patches.shape[0] * patches.shape[1] < 4 * FEWEST_PATCHES or photo.shared(planes.colourless):
        return None
    colours = patches.average(photo.shared(planes.colours))
    usable = patches.testable() & (planes.saturation(colours) < planes.VIVID)
    if usable.sum() < 4 * FEWEST_PATCHES:
        return None
    cosines, usable = _signatures(patches, usable, part(progress, 0, 0.6))
    likeness, guest = _split(cosines, usable)
    # Patches that tell nothing do not cut a source in two.
    joined = guest | (~usable & (cv2.dilate(guest.view(np.uint8), np.ones((3, 3), np.uint8)) > 0))
    compact = max((region.values(guest).sum() for region in regions_of(joined, 1)), default=0) > guest.sum() / 2
    if likeness > MOST_ALIKE or not compact:
        return None
    separation = _separation(cosines, guest, usable & ~guest)
    carried_over = (
        _compared(patches, guest, usable & ~guest, colours) if separation > LEAST_SEPARATION + likeness else None
    )
    if carried_over is None:
        return None
    statistics = {"carried_over": carried_over, "likeness": likeness, "separation": separation}
    smaller, larger = (PhaseModel.fit(patches.sample(group, FITTED_QUADS)) for group in (guest, usable & ~guest))
    lead = cells.measure(
        lambda quads, _: (_fit(smaller, quads) - _fit(larger, quads)).clip(-6, 6).mean(axis=(1, 2)),
        part(progress, 0.7, 1),
    )
    seeds = patches.as_map(guest).sample(*cells.centres())
    lead -= (np.median(lead[seeds]) + np.median(lead[testable & ~seeds])) / 2
    unsmoothed = np.tanh(lead / (np.median(np.abs(lead[testable])) + 1e-6))
    preference = tv_denoised(unsmoothed * testable, BORDER_COST)
    preferred = opened(preference > 0, 1)
    regions = [
        region.filled(np.ones_like(preferred))
        for region in regions_of(preferred, int(preferred.sum()) // 6)
        if region.values(seeds).sum() > seeds.sum() / 6
    ]
    clearest = max((region.values(preference).mean() for region in regions), default=0)
    regions = [region for region in regions if region.values(preference).mean() > 0.85 * clearest]
    return TwoSources(preference, unsmoothed, regions, statistics, larger)


def _fit(model: PhaseModel, quads: Floats) -> Floats:
    logs = model.log_likelihoods(quads)
    return np.einsum("...ii->...i", logs) - np.float32(1 - CONTENT_WEIGHT) * logs.mean(axis=-1)


def _signatures(patches: Sites, usable: Patches, progress: Progress) -> tuple[Floats, Patches]:
    """The cosines between the ways in which each two patches' phases differ, and which patches are still usable."""
    sample = patches.sample(usable, FITTED_QUADS)
    sample = sample.reshape(-1, sample.shape[-1])
    length = sample.shape[1]
    identity = np.eye(length, dtype=np.float32)
    whitener = np.linalg.inv(np.linalg.cholesky(sample.T @ sample / len(sample) + RIDGE * identity)).T
    upper = np.triu_indices(length)

    def signature(quads: Floats, energies: Floats) -> Floats:
        white = (quads.reshape(-1, length) @ whitener).reshape(quads.shape).swapaxes(1, 2)
        white = white / np.sqrt(np.einsum("...i,...i", white, white)[..., None] / length + 0.05)
        scatter = white.swapaxes(2, 3) @ white / white.shape[2]
        own = np.linalg.inv(np.linalg.cholesky(scatter.mean(axis=1) + SHRINKAGE * identity))[:, None]
        contrasts = (_CONTRASTS @ scatter.reshape(len(scatter), PHASES, -1)).reshape(-1, 3, length, length)
        vectors = (own @ contrasts @ own.swapaxes(2, 3))[..., upper[0], upper[1]].reshape(len(scatter), -1)
        return vectors * (np.median(energies, axis=(1, 2)) < BUSIEST)[:, None]

    vectors = patches.measure(signature, progress).reshape(usable.size, -1)
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors *= usable.reshape(-1, 1) / (norms + 1e-6)
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, 0)  # a patch's noise agrees with itself
    return cosines, usable & (norms > 0).reshape(usable.shape)


def _split(cosines: Floats, usable: Patches) -> tuple[float, Patches]:
    """The least alike pair of groups: the cosine between their patterns, and the smaller one."""
    if usable.sum() < 4 * FEWEST_PATCHES:
        return 1.0, usable
    axes = np.random.default_rng(0).standard_normal((len(cosines), 8), np.float32)
    for _ in range(8):
        axes = np.linalg.qr(cosines @ axes)[0]
    axes = axes @ np.linalg.eigh(axes.T @ cosines @ axes)[1][:, :-4:-1]
    seeds = (cv2.blur(sign * axis.reshape(usable.shape), (3, 3)) for axis in axes.T for sign in (1, -1))
    splits = [_settle(cosines, usable, usable & (seed >= np.quantile(seed[usable], 1 - SEED_SHARE))) for seed in seeds]
    return min(splits, key=lambda split: split[0])


def _settle(cosines: Floats, usable: Patches, group: Patches) -> tuple[float, Patches]:
    """Spherical two-means from a seed, in which neighbours pull on each other."""
    for _ in range(10):
        members = np.stack([group, usable & ~group]).reshape(2, -1).astype(np.float32)
        sizes = members.sum(axis=1, keepdims=True)
        if sizes.min() < 3:
            return 1.0, group
        pull = members @ cosines / (sizes - members)
        agreement = pull @ members.T / sizes.T
        norms = np.sqrt(np.maximum(np.diag(agreement), 1e-6))
        lead = (pull[0] / norms[0] - pull[1] / norms[1]).reshape(usable.shape)
        group = usable & (lead + cv2.blur(lead, (3, 3)) > 0)
    smaller = min(group, usable & ~group, key=np.count_nonzero)
    return (float(agreement[0, 1] / norms.prod()) if smaller.sum() >= SMALLEST_GUEST else 1.0), smaller


def _separation(cosines: Floats, guest: Patches, host: Patches) -> float:
    """The gap between the groups over their spreads. Two sources are two tight groups; content bends one by degrees."""
    members = np.stack([guest, host]).reshape(2, -1)
    pulls = members.astype(np.float32) @ cosines / (members.sum(axis=1, keepdims=True) - members)
    towards = [pull / np.sqrt(max(pull[own].mean(), 1e-6)) for pull, own in zip(pulls, members, strict=True)]
    first, second = ((towards[0] - towards[1])[own] for own in members)
    return float((first.mean() - second.mean()) / (first.std() + second.std() + 1e-6))


def _compared(patches: Sites, guest: Patches, host: Patches, colours: Floats) -> float | None:
    """How well the worse group's model does on the other, among patches whose kind of content occurs in both."""
    logs = np.log(colours + 8)
    logs -= 0.7 * logs.mean(axis=-1, keepdims=True)  # brightness matters less than hue
    busy = np.log(patches.average(patches.photo.shared(planes.contrast)) + 2)
    content = np.dstack([logs / SAME_COLOUR, busy / SAME_CONTRAST])
    alike = np.abs(content[guest][:, None] - content[host]).max(axis=2) < 1
    groups = guest.copy(), host.copy()
    groups[0][guest], groups[1][host] = alike.any(axis=1), alike.any(axis=0)
    if min(group.sum() for group in groups) < FEWEST_PATCHES:
        return None
    samples = [patches.sample(group, FITTED_QUADS) for group in groups]
    models = [PhaseModel.fit(np.concatenate([sample[0::3], sample[1::3]])) for sample in samples]
    success = np.array([[model.success(sample[2::3]).mean() - CHANCE for sample in samples] for model in models])
    own = np.diag(success)
    if own.min() < MIN_SUCCESS:  # A group without a pattern is an absence, and no second source.
        return None
    return float(min(success[1, 0] / own[0], success[0, 1] / own[1]))
