import os
import sys

import pytest

from grainscope.photo import find_photos
from tests.photo_files import encoded, picture


def test_images_are_taken_by_extension_or_content_in_order(tmp_path):
    files = {"b/IMG.JPG": b"", "b/c/carved.0001": encoded(picture()), "a.HeIc": b"x", "b/notes.txt": b"x"}
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    taken, skipped = find_photos([tmp_path])
    assert taken == sorted(tmp_path / name for name in list(files)[:3])
    assert skipped == [tmp_path / "b/notes.txt"]


def test_a_file_named_outright_is_always_taken(tmp_path):
    assert find_photos([tmp_path / "absent.txt"]) == ([tmp_path / "absent.txt"], [])


@pytest.mark.skipif(sys.platform != "linux", reason="it needs links, pipes and names that are not Unicode")
def test_links_and_pipes_neither_hang_nor_repeat(tmp_path):
    (tmp_path / "real").mkdir()
    photo = tmp_path / "real" / os.fsdecode(b"\xff.png")
    photo.write_bytes(b"x")
    (tmp_path / "real/up").symlink_to(tmp_path)
    (tmp_path / "alias").symlink_to(tmp_path / "real")
    (tmp_path / "itself").symlink_to(tmp_path / "itself")
    os.mkfifo(tmp_path / "pipe")
    assert find_photos([tmp_path]) == ([photo], [tmp_path / "itself", tmp_path / "pipe"])
