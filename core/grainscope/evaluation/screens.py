"""Generated screenshots of chats and statements, with what misleads a test in real ones: bold words, links, symbols."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from grainscope.evaluation.sensor import Picture, Rng
from grainscope.evaluation.text_edits import fonts

_LATIN = "eeeeeetttttaaaaoooiiiinnnnssshhhrrrddllcumwfgypbvk"
_SCRIPTS = {
    "NotoSans-Regular.ttf": "ооооееееаааииннттссррввллккммдпуяыьгзбч",
    "DroidSansFallback.ttf": "的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而",
    "NotoSansHebrew-Regular.ttf": "יייווההללארתבמשנעדקחפסכ",
    "NotoSansThai-Regular.ttf": "านรอกเงมยลวดทสตะปบคห",
}
_SYMBOLS = "€£#@%&+→✓★"
_THEMES = (
    ((255, 255, 255), (241, 241, 243), (0, 122, 255), (0, 0, 0)),
    ((236, 229, 221), (255, 255, 255), (220, 248, 198), (17, 27, 33)),
    ((11, 20, 26), (32, 44, 51), (0, 92, 75), (233, 237, 239)),
    ((250, 250, 250), (255, 255, 255), (227, 242, 253), (33, 33, 33)),
)
"""The ground, two kinds of bubble, and the ink."""
Colour = tuple[int, int, int]


class _Screen:
    """Draws words as one device does: hinted or not, and through its own table of shades."""

    def __init__(self, shape: tuple[int, int], ground: Colour, rng: Rng) -> None:
        self.pixels = np.full((*shape, 3), ground, np.uint8)
        self.finer = int(rng.choice([1, 3]))
        self.shades = np.rint(255 * np.linspace(0, 1, 256) ** rng.choice([1, rng.uniform(0.7, 1.4)])) / 255

    def write(self, word: str, font: Path, size: int, x: float, baseline: int, ink: Colour) -> float:
        """Return where the next word begins."""
        face, left, top = _face(font, size * self.finer), int(x) - 2, baseline - size - 4
        length = face.getlength(word) / self.finer
        under = self.pixels[top : baseline + size // 2, left : left + int(length) + 8]
        cover = Image.new("L", (under.shape[1] * self.finer, len(under) * self.finer))
        ImageDraw.Draw(cover).text((round((x - left) * self.finer), (size + 4) * self.finer), word, 255, face, "ls")
        share = self.shades[np.asarray(cover.reduce(self.finer))][..., None]
        under[:] = np.rint(under + share * (np.array(ink) - under))
        return x + length + 0.3 * size


def screen(rng: Rng) -> Picture:
    """A chat, or a list of payments."""
    ground, *bubbles, ink = _THEMES[rng.integers(len(_THEMES))]
    size, chat, family = int(rng.integers(16, 40)), rng.uniform() < 0.6, int(rng.integers(3))
    regular, bold = (fonts()[0], fonts()[1]) if family == 0 else (fonts()[2], fonts()[3])
    regular, letters = fonts()[rng.integers(4, 10)] if family == 2 else regular, _LATIN
    words_font = regular
    if rng.uniform() < 0.25:
        name = str(rng.choice(list(_SCRIPTS)))
        words_font, letters = fonts()[2].with_name(name), _SCRIPTS[name]
    width, height, pitch = 24 * size, 36 * size, round(1.4 * size)
    device, top = _Screen((height, width), ground, rng), 2 * size
    while top < height - 7 * pitch:
        side, lines = int(rng.integers(2)) * chat, int(rng.integers(1, 4)) if chat else 1
        left, colour = size + 4 * size * side, (255, 255, 255) if side and bubbles[1][0] == 0 else ink
        corner = left + (18 if chat else 22) * size, top + (lines + 1) * pitch + size // 3
        cv2.rectangle(device.pixels, (left, top), corner, bubbles[side], -1)
        for line in range(1, lines + 1):
            x, end = left + 0.6 * size, left + size * rng.uniform(3 if line == lines else 10, 11)
            while x < end:
                chance, word = (
                    rng.uniform(),
                    "".join(rng.choice(list(letters), rng.integers(2, 6 + (letters == _LATIN) * 3))),
                )
                font, tone = words_font, (40, 130, 220) if chance > 0.98 else colour
                if chance < 0.1:
                    word, font = _amount(rng), regular
                elif chance < 0.12:
                    word, font = str(rng.choice(list(_SYMBOLS))), fonts()[6]
                elif chance < 0.135 and letters == _LATIN and family < 2:
                    font = bold
                x = device.write(
                    word.capitalize() if rng.uniform() < 0.2 else word, font, size, x, top + line * pitch, tone
                )
        if not chat:
            device.write(_amount(rng), regular if family else bold, size, left + 17 * size, top + pitch, ink)
        time = f"{rng.integers(24):02}:{rng.integers(60):02}"
        device.write(
            time,
            regular,
            round(0.7 * size),
            left + size * (15 if chat else 0.6),
            corner[1] - size // 2,
            (134, 140, 146),
        )
        top = corner[1] + size // 2
    return device.pixels


def printout(rng: Rng) -> Picture:
    """Such a screen's words, printed on grainy paper and photographed, so that no two letters are quite alike."""
    shown = cv2.cvtColor(screen(rng), cv2.COLOR_RGB2GRAY)
    cover = np.minimum(cv2.absdiff(shown, cv2.medianBlur(shown, 21)).astype(np.float32) / 170, 1)

    def noise(size: float) -> np.ndarray:
        field = cv2.GaussianBlur(rng.standard_normal(cover.shape, np.float32), (0, 0), size)
        return field / field.std()

    rows, columns = np.indices(cover.shape, np.float32)
    rows += np.float32(rng.uniform(-0.01, 0.01)) * columns + 0.35 * noise(2)
    cover = cv2.remap(cover, columns + 0.35 * noise(2), rows, cv2.INTER_LINEAR) * (0.9 + 0.09 * noise(1))
    paper, ink = rng.uniform(160, 240), rng.uniform(10, 70)
    shot = (
        paper + (ink - paper) * cv2.GaussianBlur(cover, (0, 0), rng.uniform(0.5, 1.1)) + rng.uniform(1, 5) * noise(0.6)
    )
    return (shot[..., None] * rng.uniform(0.94, 1, 3)).round().clip(0, 255).astype(np.uint8)


def _amount(rng: Rng) -> str:
    return f"{rng.integers(1, 2000)}" + f".{rng.integers(100):02}" * int(rng.integers(2))


@lru_cache(maxsize=16)
def _face(font: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font, size, layout_engine=ImageFont.Layout.BASIC)
