"""The first analysis on a new machine: python tests/bench/bench_first_start.py dist/grainscope/grainscope (Linux).

The program runs in a terminal, with an empty cache of compiled code, on one generated photo of 12 megapixels.
"""

import os
import pty
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from grainscope.evaluation.generated import generate


def watch(program, photo, home):
    """Seconds until each text first appears, and until the end."""
    ours, theirs = pty.openpty()
    settings = {"HOME": str(home), "NUMBA_CACHE_DIR": str(home / "kernels"), "TERM": "xterm"}
    start, shown, seen = time.perf_counter(), b"", {}
    process = subprocess.Popen([program, "analyze", photo, "--out", home], stdout=theirs, stderr=theirs, env=settings)
    os.close(theirs)
    with suppress(OSError):  # The terminal has closed.
        while True:
            shown += os.read(ours, 4096)
            for text in ("Loading the tests", "Analysing", "%"):
                if text.encode() in shown:
                    seen.setdefault(text, time.perf_counter() - start)
    assert process.wait() == 0, shown
    return seen | {"end": time.perf_counter() - start}


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        photo = generate((3000, 4000)).save(Path(scratch, "photo.jpg"), 92)
        for run in ("first", "second"):
            seen = watch(sys.argv[1], photo, Path(scratch))
            print(f"{run}:", ", ".join(f"{text!r} after {seconds:.1f} s" for text, seconds in seen.items()))
