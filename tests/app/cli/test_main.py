import io
import sys

import pytest

from grainscope import __version__
from grainscope_app.cli import main
from tests.cases import write_photo


@pytest.mark.parametrize("call", ["analyze", "analyze a --out b --jobs 0", "case", "case frob", "camera", "--frob"])
def test_a_wrong_call_is_one_line(call, capsys):
    assert main(call.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("grainscope: ")


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"Grainscope {__version__}\n"


def test_a_place_that_cannot_be_written_is_named_plainly(tmp_path, capsys):
    photo = write_photo(tmp_path / "a.png")
    assert main(["analyze", str(photo), "--out", str(photo / "out")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert str(photo) in line
    assert "Errno" not in line


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert main(["case", "new", str(tmp_path / "证")]) == 0
    assert "证".encode() in sys.stdout.buffer.getvalue()


def test_a_lone_reference_that_cannot_be_read_is_named(tmp_path, capsys):
    (tmp_path / "empty.jpg").touch()
    assert main(["camera", "enrol", str(tmp_path), "--out", str(tmp_path / "fingerprint")]) == 1
    assert "empty.jpg: The file is empty." in capsys.readouterr().err
