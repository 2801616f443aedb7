import io
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from grainscope.camera.fingerprint import Fingerprint, Reference, load_fingerprint, save_fingerprint
from grainscope.camera.matching import match
from grainscope.errors import GrainscopeError
from grainscope.photo import read_photo
from tests.photo_files import mutations

FIXTURES = Path(__file__).parents[2] / "fixtures"
SMALL = Fingerprint(np.arange(12, dtype=np.float16).reshape(3, 4), (Reference("写真\udcff.jpg", "ab"),))


def test_a_fingerprint_comes_back_whole(tmp_path):
    path = tmp_path / "new" / "camera"
    save_fingerprint(SMALL, path)
    save_fingerprint(SMALL, path)
    loaded = load_fingerprint(path)
    assert np.array_equal(loaded.pattern, SMALL.pattern)
    assert loaded.references == SMALL.references
    assert loaded.to_bytes() == path.read_bytes()
    assert list(path.parent.iterdir()) == [path]


def test_a_fingerprint_of_format_1_still_opens_and_matches():
    """Both files were generated on a simulated sensor, and must never be written again."""
    fingerprint = load_fingerprint(FIXTURES / "format-1.fingerprint")
    assert (fingerprint.size_words, len(fingerprint.references), fingerprint.made_by) == ("128 x 96", 5, "0.1.0")
    assert match(read_photo(FIXTURES / "format-1-same-sensor.jpg"), fingerprint).matched


def test_another_file_is_never_overwritten(tmp_path):
    (tmp_path / "photo.jpg").write_bytes(b"evidence")
    with pytest.raises(GrainscopeError, match="left as it is"):
        save_fingerprint(SMALL, tmp_path / "photo.jpg")
    assert (tmp_path / "photo.jpg").read_bytes() == b"evidence"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer Grainscope"),
        ({"format": "x"}, "not a"),
        ({"width": 10**9}, "damaged"),
        ({"height": "3"}, "damaged"),
    ],
)
def test_other_files_are_refused_with_the_cause(change, cause):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(SMALL.to_bytes())) as old, zipfile.ZipFile(file, "w") as new:
        new.writestr("fingerprint.json", json.dumps(json.loads(old.read("fingerprint.json")) | change))
        new.writestr("pattern.f16", old.read("pattern.f16"))
    with pytest.raises(GrainscopeError, match=cause):
        Fingerprint.from_bytes(file.getvalue())


@settings(max_examples=200)
@given(mutations(SMALL.to_bytes()))
def test_a_mutated_file_is_refused_or_unchanged(data):
    with suppress(GrainscopeError):
        assert np.array_equal(Fingerprint.from_bytes(data).pattern, SMALL.pattern)
