import os

import pytest
from PySide6.QtCore import QUrl

from grainscope_app.window.shell.drop_target import local_path


@pytest.mark.skipif(os.name != "posix", reason="only there can a name be any bytes")
@pytest.mark.parametrize("name", [b"\xff\xfe a.jpg", b"100%25 #1?.jpg", "证据😀.jpg".encode()])
def test_a_dropped_file_keeps_every_byte_of_its_name(tmp_path, name):
    path = tmp_path / os.fsdecode(name)
    assert local_path(QUrl.fromEncoded(path.as_uri().encode())) == path
