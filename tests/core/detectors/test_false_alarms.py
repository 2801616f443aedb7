import pytest

from grainscope.analysis import analyze, analyze_file
from grainscope.photo import decode_photo
from tests.generated_pictures import LIVES, UNTOUCHED, untouched_file
from tests.support import DATA, needs_real_files


@pytest.mark.parametrize("life", LIVES)
@pytest.mark.parametrize("name", UNTOUCHED)
def test_no_generated_untouched_picture_is_flagged(name, life):
    analysis = analyze(decode_photo(untouched_file(name, life)))
    assert analysis.outcome in ("nothing_found", "not_testable"), analysis.findings


@needs_real_files
@pytest.mark.parametrize("folder", ["casia2", "coverage", "columbia"])
def test_no_small_real_untouched_photo_is_flagged(folder):
    assert not [path.name for path in (DATA / folder / "authentic").iterdir() if analyze_file(path).findings]
