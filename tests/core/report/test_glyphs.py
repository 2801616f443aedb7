import random
import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from grainscope.case import Details, Note, ReportChoices
from grainscope.report import preview_report
from grainscope.report.glyphs import _coverage, printable

COVERED = sorted(frozenset().union(*_coverage()))
MARKS = [code for code in COVERED if unicodedata.category(chr(code)).startswith("M")]


def mixed_text(seed, length):
    """Letters of every script that the fonts have, with marks that do not belong on them, and anything else."""
    chance = random.Random(seed)
    pools = [*map(sorted, _coverage()), MARKS, MARKS, range(0x1F3FB, 0x1F400), range(0x110000), [32]]
    return "".join(chr(chance.choice(chance.choice(pools))) for _ in range(length))


def test_what_can_be_printed_stays_and_the_rest_is_spelt_out():
    assert printable("Łódź e\u0301 صورة 照片 한국 👍🏽") == "Łódź e\u0301 صورة 照片 한국 👍🏽"
    assert printable("a\nb\u202e𓀀\ue000\udce9") == "a[U+000A]b[U+202E][U+13000][U+E000][U+DCE9]"
    assert printable("a\r\nb", lines=True) == "a\nb"
    assert printable("照\u064e") == "照[U+064E]"


def test_no_text_aborts_a_report(case):
    @settings(max_examples=3)
    @given(st.integers(0, 2**32))
    def typesets(seed):
        case.set_details(Details(*(mixed_text(seed + field, 150) for field in range(4))))
        case.notes.save(Note(1, text=mixed_text(seed, 1500), in_report=True))
        assert preview_report(case, ReportChoices(pictures=False), {})[0].startswith(b"%PDF")

    typesets()
