import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from grainscope.model.finding import Finding
from grainscope.model.outline import Outline
from grainscope.render.words import COMPARED, QUESTIONED, WIDTH, word_strip


def box(left, top, width, height):
    return Outline.of(np.ones((height, width)), top, left)


def finding(outline, *compared):
    return Finding(outline, "unlike print", "", 1, "text-words", (), compared=compared)


def test_the_word_and_its_peers_are_enlarged_alike_without_new_shades():
    page = np.full((200, 300, 1), 200, np.uint8)
    page[52:58, 22:28], page[152:158, 102:108] = 10, 90
    strip = word_strip(page, finding(box(20, 50, 30, 12), box(100, 150, 40, 12)))
    colours, counts = np.unique(strip.reshape(-1, 3), axis=0, return_counts=True)
    shown = dict(zip(map(tuple, colours.tolist()), counts, strict=True))
    assert shown.keys() == {(10,) * 3, (90,) * 3, (200,) * 3, (255,) * 3, QUESTIONED, COMPARED}
    assert shown[10, 10, 10] == shown[90, 90, 90] == 36 * 9**2


_BOXES = st.builds(box, st.integers(0, 900), st.integers(0, 300), st.integers(1, 1100), st.integers(1, 200))


@given(st.lists(_BOXES, min_size=1, max_size=4))
def test_any_words_fit_the_width(boxes):
    strip = word_strip(np.zeros((500, 2000, 3), np.uint16), finding(*boxes))
    assert strip.shape[1] <= WIDTH
    assert tuple(strip[0, 0]) == QUESTIONED
