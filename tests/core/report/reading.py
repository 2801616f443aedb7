"""What poppler's tools see in a PDF."""

import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler-utils is not installed")


def tool(*arguments):
    return subprocess.run(list(map(str, arguments)), capture_output=True, encoding="utf-8").stdout


def text_of(pdf):
    return " ".join(tool("pdftotext", "-raw", pdf, "-").split())


def pictures_in(pdf):
    folder = pdf.with_suffix(".pictures")
    folder.mkdir()
    tool("pdfimages", "-png", pdf, folder / "picture")
    return [np.asarray(Image.open(path).convert("RGB")) for path in sorted(folder.iterdir())]


def attachments_of(pdf):
    folder = pdf.with_suffix(".attachments")
    folder.mkdir()
    tool("pdfdetach", "-saveall", "-o", folder, pdf)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def pages_of(pdf):
    """The lines of each page, without its header and footer."""
    pages = tool("pdftotext", "-layout", pdf, "-").split("\f")[:-1]
    return [[line.strip() for line in page.splitlines() if line.strip()][1:-1] for page in pages]


def between(text, start, end):
    """The last stretch that has this start: the first is in the table of contents."""
    return text.rpartition(start)[2].partition(end)[0]
