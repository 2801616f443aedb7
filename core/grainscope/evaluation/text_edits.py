"""Scripted edits of the words on a page or a screenshot, as people make them in an image editor."""

import string
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from grainscope.evaluation.generated import Sample, untouched
from grainscope.evaluation.sensor import Picture, Rng
from grainscope.traces.lettering.words import Floats, Lettering, Numbers, find_lettering

TEXT_EDITS = ("word", "digit", "copied", "word", "erased", "digit", "pixelated")
"""Retyping, of a whole word or of one digit, is the commonest."""
FONTS_TRIED = 4
"""The forger takes the nearest of so many."""


@cache
def fonts() -> tuple[Path, ...]:
    """Latin fonts that come with the product and with matplotlib, so that every machine scripts the same edits."""
    own, plots = Path(str(files("grainscope_resources"))), Path(str(files("matplotlib"))) / "mpl-data/fonts/ttf"
    noto = ("Sans-Regular", "Sans-Bold", "SansMono-Regular", "Serif-Regular")
    others = ("DejaVuSans", "DejaVuSansMono", "DejaVuSerif", "STIXGeneral", "cmss10", "cmtt10")
    return (
        *(own / f"window_fonts/Inter-{weight}.otf" for weight in ("Regular", "SemiBold")),
        *(own / f"report/fonts/Noto{name}.ttf" for name in noto),
        *(plots / f"{name}.ttf" for name in others),
    )


def edit_text(edit: str, picture: Picture, rng: Rng, choice: Sequence[Path] = ()) -> Sample | None:
    """One of `TEXT_EDITS`, typed in a font of `choice` or of `fonts`. None if the picture has no word to edit."""
    found = find_lettering(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))
    if found is None or not len(words := _plain_words(found)):
        return None
    word = rng.choice(words)
    box = found.word_boxes[word]
    if edit == "digit":
        own = np.flatnonzero(found.word == word)
        box = found.boxes[rng.choice(own[found.heights[own] >= 0.9 * found.heights[own].max()])]
    pixels, mask = picture.copy(), np.zeros(picture.shape[:2], np.bool_)
    place = _window(box, 1 if edit == "digit" else int(rng.integers(2, 5)), int(rng.integers(2, 5)))
    old, mask[place] = picture[place], True
    if edit == "pixelated":
        side = max(4, round(len(old) / rng.uniform(2, 4)))
        rows, columns = (np.arange(0, length, side) for length in old.shape[:2])
        sums = np.add.reduceat(np.add.reduceat(np.dstack([old, np.ones(old.shape[:2])]), rows), columns, axis=1)
        pixels[place] = (sums[..., :3] / sums[..., 3:]).repeat(side, 0).repeat(side, 1)[: len(old), : old.shape[1]]
    elif edit == "copied":
        sizes = found.word_boxes[words, 2:] - found.word_boxes[words, :2]
        grounds = found.ground[tuple(found.word_boxes[:, 1::-1].T // found.step)].astype(int)
        misfit = np.abs(sizes - (box[2:] - box[:2])) @ (1, 4) + 3 * np.abs(grounds[words] - grounds[word])
        misfit[words == word] = misfit.max() + 1
        source = found.word_boxes[words[misfit.argmin()]]
        left, top = (source[:2] - box[:2] + (place[1].start, place[0].start + rng.integers(-1, 2))).clip(0)
        copy = picture[top : top + len(old), left : left + old.shape[1]]
        if rng.uniform() < 0.3:  # from a copy of the picture that was shared
            copy = untouched(copy).compressed(int(rng.integers(70, 92))).pixels
        pixels[place][: len(copy), : copy.shape[1]] = copy
    else:
        inked = found.owner[place] > 0
        ground = _covered(old, inked, rng)
        if edit != "erased":
            inner = np.s_[
                box[1] - place[0].start : box[3] - place[0].start, box[0] - place[1].start : box[2] - place[1].start
            ]
            ground = _retyped(old, ground, inner, edit == "digit", choice or fonts(), rng)
        pixels[place] = ground.round().clip(0, 255)
    return Sample(pixels, mask)


def editable(picture: Picture) -> bool:
    """Whether `edit_text` finds a word to edit."""
    found = find_lettering(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))
    return found is not None and len(_plain_words(found)) > 1


def typed(text: str, font: Path, size: float, finer: int = 1) -> Floats:
    """The cover of a text, cut to its box. Drawn `finer` and reduced, it is unhinted, as many editors draw it."""
    face = ImageFont.truetype(font, max(size, 4) * finer)
    _, _, right, bottom = face.getbbox(text)
    image = Image.new("L", (int(right) + 4 * finer, int(bottom) + 2 * finer))
    ImageDraw.Draw(image).text((2 * finer, 0), text, 255, face)
    image = image.reduce(finer)
    return np.asarray(image.crop(image.getbbox()), np.float32) / np.float32(255)


def _plain_words(found: Lettering) -> Numbers:
    """Words of about the usual size, which leaves out most icons, logos and specks."""
    widths, heights = (found.word_boxes[:, 2:] - found.word_boxes[:, :2]).T
    tallest = np.maximum.reduceat(found.heights, found.starts)
    usual = (heights > max(0.6 * found.height, 7)) & (heights < 1.6 * found.height) & (heights < 1.35 * tallest)
    return np.flatnonzero(usual & (np.bincount(found.word) >= 3) & (widths > 1.3 * heights) & (widths < 9 * heights))


def _window(box: Numbers, across: int, down: int) -> tuple[slice, slice]:
    return np.s_[max(box[1] - down, 0) : box[3] + down, max(box[0] - across, 0) : box[2] + across]


def _covered(old: Picture, inked: np.ndarray, rng: Rng) -> Floats:
    """Without its print: filled with a picked colour or one matched by eye, healed, or filled and given grain."""
    paper, way = old[~inked] if not inked.all() else old[0], rng.uniform()
    if way < 0.2:
        return cv2.inpaint(old, cv2.dilate(inked.astype(np.uint8), np.ones((3, 3))), 3, cv2.INPAINT_TELEA).astype("f")
    colour = np.median(paper, axis=0) + (rng.integers(-3, 4) if way < 0.35 else 0)
    grain = 1.48 * np.median(np.abs(paper - np.median(paper, axis=0))) * (way > 0.85)
    return (colour + grain * rng.standard_normal((*old.shape[:2], 1))).astype(np.float32)


def _retyped(
    old: Picture, ground: Floats, inner: tuple[slice, slice], digit: bool, choice: Sequence[Path], rng: Rng
) -> Floats:
    """New digits or letters of the old ones' height and colour, in the font whose strokes are nearest."""
    distance = np.abs(old - ground).sum(axis=2)[inner]
    ink = old[inner].reshape(-1, 3)[distance.argmax()] + (rng.integers(-12, 13) if rng.uniform() < 0.25 else 0)
    before = distance / max(distance.max(), 1)
    height, width = int((before.max(axis=1) > 0.3).sum()), before.shape[1]
    rows = before.sum(axis=1)
    height = min(height, int(np.flatnonzero(rows >= 0.35 * rows.max())[-1]) + 2)  # down to the baseline
    letters = string.digits if digit or rng.uniform() < 0.6 else "aeeinorstthdlcmub"
    text, finer = "".join(rng.choice(list(letters), 1 if digit else 14)), int(rng.choice([1, 1, 4]))

    def fitted(font: Path) -> Floats:
        size = round(height * 50 / len(typed("8", font, 50)))
        face = ImageFont.truetype(font, max(size, 4))
        count = max((n for n in range(1, len(text) + 1) if face.getlength(text[:n]) <= width + 2), default=1)
        return typed(text[:count], font, size, finer)

    tried = [fitted(choice[index]) for index in rng.permutation(len(choice))[:FONTS_TRIED]]
    new = min(tried, key=lambda each: abs(np.log(_stroke(each) / _stroke(before))))
    room = ground.shape[1] - inner[1].start
    new = cv2.resize(new, (room, len(new)), interpolation=cv2.INTER_AREA) if new.shape[1] > room else new
    cover = np.zeros(ground.shape[:2], np.float32)
    top = max(inner[0].start + height - len(new) + int(rng.choice([0, 0, 0, -1, 1])), 0)
    new = new[: len(cover) - top]
    cover[top : top + len(new), inner[1].start : inner[1].start + new.shape[1]] = new
    if (before > 0.9).sum() < 0.4 * (before > 0.5).sum() and rng.uniform() < 0.5:  # softened to suit a scan
        cover = cv2.GaussianBlur(cover, (0, 0), rng.uniform(0.4, 0.9))
    return ground + cover[..., None] * (ink - ground)


def _stroke(cover: Floats) -> float:
    return float((cover.sum() + 1) / (np.hypot(*np.gradient(np.pad(cover, 1))).sum() + 1))
