"""How time and memory grow with a photo's size and a batch's length, and how soon the program answers.

usage: python -m tests.bench.bench_scale [size] [batch] [refusal] [start]
"""

import os
import resource
import struct
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from tests.bench.processes import GRAINSCOPE, best, measure


def _write_photos(folder):
    """Different generated scenes side by side, so that nothing repeats, in three conditions."""
    import cv2
    import numpy as np

    from grainscope.evaluation.generated import generate

    pixels = np.vstack([np.hstack([generate((1500, 2000), 6 * y + x).pixels for x in range(6)]) for y in range(6)])
    for megapixels, part in ((12, pixels[:3000, :4000, ::-1]), (108, pixels[..., ::-1])):
        cv2.imwrite(str(folder / f"{megapixels} never compressed.png"), part)
        cv2.imwrite(str(folder / f"{megapixels} one JPEG pass.jpg"), part, (cv2.IMWRITE_JPEG_QUALITY, 90))
        again = cv2.imread(str(folder / f"{megapixels} one JPEG pass.jpg"))
        cv2.imwrite(str(folder / f"{megapixels} re-saved.jpg"), again, (cv2.IMWRITE_JPEG_QUALITY, 96))


def _write_batch(folder):
    from grainscope.evaluation.generated import generate

    for seed in range(20):
        generate((480, 640), seed, "clone" if seed % 2 else None, camera_quality=85).save(folder / f"{seed}.jpg", 95)


def _apart(write, folder):
    """A child process starts with its parent's peak memory, so the parent must stay small."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(write, folder).result()


def size(folder):
    _apart(_write_photos, folder)
    for kind in ("one JPEG pass.jpg", "re-saved.jpg", "never compressed.png"):
        small, large = (
            best(2, GRAINSCOPE, "analyze", folder / f"{n} {kind}", "--out", folder / "out") for n in (12, 108)
        )
        print(
            f"{kind:22} 12 MP {small.seconds:.1f} s, {small.gibibytes:.2f} GiB; "
            f"108 MP {large.seconds:.1f} s, {large.gibibytes:.2f} GiB; {large.seconds / small.seconds:.1f}x as long"
        )


def batch(folder):
    _apart(_write_batch, folder)
    peaks = []
    for count in (200, 2000):
        (folder / str(count)).mkdir()
        for number in range(count):
            os.link(folder / f"{number % 20}.jpg", folder / str(count) / f"{number}.jpg")
        peaks.append(best(1, GRAINSCOPE, "analyze", folder / str(count), "--out", folder / "out").gibibytes)
    print(f"peak memory: 200 photos {peaks[0]:.2f} GiB, 2,000 photos {peaks[1]:.2f} GiB; {peaks[1] / peaks[0]:.2f}x")


def refusal(folder):
    header = b"\xff\xd8\xff\xc0" + struct.pack(">HBHHB", 11, 8, 60_000, 60_000, 1) + b"\x01\x11\x00"
    (folder / "huge.jpg").write_bytes(header + b"\xff\xda\x00\x08\x01\x01\x00\x00\x3f\x00" + bytes(99) + b"\xff\xd9")
    cost = measure(
        *(GRAINSCOPE, "analyze", folder / "huge.jpg", "--out", folder / "out"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)),
    )
    assert "megapixels" in (folder / "out/huge.jpg/result.json").read_text()
    print(f"a header that claims 3,600 MP, under a 2 GiB cap: exit status {cost.status} after {cost.seconds:.1f} s")


def start(folder):
    ours, numpy = best(10, GRAINSCOPE, "--help"), best(10, sys.executable, "-c", "import numpy")
    print(
        f"--help {ours.seconds:.3f} s, import numpy {numpy.seconds:.3f} s; {ours.seconds / numpy.seconds:.1f}x as long"
    )


if __name__ == "__main__":
    for part in (size, batch, refusal, start):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
