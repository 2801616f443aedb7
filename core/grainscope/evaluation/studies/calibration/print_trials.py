"""Pages and screenshots for the calibration: real and generated ones, saved in four ways, with and without an edit."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from grainscope.evaluation.generated import Sample, untouched
from grainscope.evaluation.lives import sent
from grainscope.evaluation.screens import printout, screen
from grainscope.evaluation.sensor import Picture, Rng
from grainscope.evaluation.studies.calibration.trials import Trial, _mask_of, _upright, _write_edit
from grainscope.evaluation.studies.collection import FOLDS
from grainscope.evaluation.text_edits import TEXT_EDITS, edit_text, editable

SAVINGS = {
    "pages": (("JPEG twice", "lossless", "sent"), ("JPEG twice", "JPEG")),
    "screenshots": (("lossless", "lossless", "JPEG"), ("lossless", "lossless", "sent"), ("lossless", "JPEG twice")),
}
"""The edits of each host in turn. It is also saved untouched in the last of these ways."""
GENERATED = {"generated screenshots": (screen, range(60)), "generated pages": (printout, range(60, 100))}
LARGEST = 5_000_000
"""Pixels. Larger scans are measured only as they are."""


def print_trials(pages: Sequence[Trial], screenshots: Sequence[Trial], folder: Path) -> Iterator[Trial]:
    """The scripted files that are made from these untouched ones, and from generated ones."""
    generated = {
        name: [
            Trial(name, path, f"{name} {seed}", seed % FOLDS, make=partial(_generate, picture, seed, path))
            for seed in seeds
            for path in [folder / "generated" / str(seed)]
        ]
        for name, (picture, seeds) in GENERATED.items()
    }
    yield from (each for own in generated.values() for each in own)
    edits = cycle(TEXT_EDITS)
    for name, hosts in ({"pages": pages, "screenshots": screenshots} | generated).items():
        usable = (host for host in hosts if _is_usable(host, folder))
        for index, (host, savings) in enumerate(zip(usable, cycle(SAVINGS[name.split()[-1]]))):
            path = folder / name / f"{index:03}_{host.path.name}"
            yield replace(
                host, set=f"{name}, saved again", path=path, make=partial(_make, host, None, savings[-1], path)
            )
            for number, (saving, edit) in enumerate(zip(savings, edits, strict=False)):
                path = folder / f"edited {name}" / f"{index:03}_{number}_{edit}_{host.path.name}"
                make = partial(_make, host, edit, saving, path)
                yield replace(host, set=f"edited {name}, {saving}", path=path, mask=_mask_of(path), make=make)


def _generate(picture: Callable[[Rng], Picture], seed: int, path: Path) -> None:
    sample = untouched(picture(np.random.default_rng(seed)))
    _write_edit(path, sample, sample.encoded())


def _is_usable(host: Trial, folder: Path) -> bool:
    """Whether it has a word to edit. The answer is kept, since finding it means decoding the file."""
    if not (kept := folder / "usable" / host.path.name).exists():
        picture = _upright(host.made())
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(b"1" * (picture.size <= 3 * LARGEST and editable(picture)))
    return bool(kept.stat().st_size)


def _make(host: Trial, edit: str | None, saving: str, path: Path) -> None:
    rng, sample = np.random.default_rng(zlib.crc32(path.name.encode())), untouched(_upright(host.made()))
    before = sample.compressed(int(rng.integers(70, 92))) if saving == "JPEG twice" else sample
    sample = _edited(edit, (before.pixels, sample.pixels), rng) if edit else before
    qualities = {"JPEG": (80, 97), "JPEG twice": (90, 99), "sent": (70, 86)}.get(saving)
    sample = sent(sample) if saving == "sent" else sample
    data = (
        sample.encoded(int(rng.integers(*qualities)))
        if qualities
        else cv2.imencode(".png", sample.pixels[..., ::-1])[1].tobytes()
    )
    _write_edit(path, sample, data)


def _edited(edit: str, pictures: Sequence[Picture], rng: Rng) -> Sample:
    """The first picture that has a word to edit: compression can take away the few that one has."""
    return next(sample for picture in pictures if (sample := edit_text(edit, picture, rng)))
