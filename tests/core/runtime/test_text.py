import pytest

from grainscope.case import stationery
from grainscope.case.review.scale import laboratory_scale
from grainscope.errors import GrainscopeError
from grainscope.runtime.laboratory import VARIABLE

TEXT = "Institut Müller\nKöln\n"
READERS = {
    "letterhead.txt": lambda: stationery.letterhead().text.splitlines(),
    "scale.txt": lambda: list(laboratory_scale()),
}


@pytest.mark.parametrize("name", READERS)
def test_a_text_file_is_read_rightly_or_refused_with_the_cause(tmp_path, monkeypatch, name):
    monkeypatch.setenv(VARIABLE, str(tmp_path))
    for encoding, newline in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r")):
        (tmp_path / name).write_text(TEXT, encoding, newline=newline)
        assert READERS[name]() == TEXT.splitlines()
    for data in (TEXT.encode("cp1252"), TEXT.encode("utf-16"), "One\nTwo".encode("utf-16-le")):
        (tmp_path / name).write_bytes(data)
        with pytest.raises(GrainscopeError, match=f"{name} is not plain text in UTF-8"):
            READERS[name]()
