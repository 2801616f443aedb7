"""A `grainscope` command that kills itself outright, in a process of its own."""

import sys
import threading
from pathlib import Path

import psutil

from grainscope import helpers
from grainscope.case.exhibits import intake
from grainscope.case.handover import bag
from grainscope.intake import walk
from grainscope_app.cli import main


def killed_while_writing(arguments, output, step, delay):
    """The kill comes `delay` seconds after its `step`-th write. With step 0 it survives, and counts its writes."""
    steps = 0
    killer = threading.Timer(delay, psutil.Process().kill)
    killer.daemon = True

    def watch(event, details):
        nonlocal steps
        if details and "__pycache__" in str(details[0]):  # Only the first run writes compiled code.
            return
        if event in ("os.rename", "sqlite3.connect") or (event == "open" and details[1] in ("x", "w")):
            steps += 1
            if steps == step:
                killer.start()

    with Path(output).open("w", encoding="utf-8", buffering=1) as sys.stdout:
        sys.addaudithook(watch)
        status = main(arguments)
        print(f"steps {steps}")
    if step:
        threading.Event().wait(delay + 5)
    sys.exit(status)


def killed_by_one_photo(arguments, sha256):
    analyze = helpers.analyze
    helpers.analyze = lambda photo, *more: psutil.Process().kill() if photo.sha256 == sha256 else analyze(photo, *more)
    sys.exit(main(arguments))


def killed_during_intake(*arguments):
    """As on a large extraction: many commits, and a container that is hashed while it is read."""
    intake.COMMIT_FILES, walk.HASHED_FIRST = 3, 0
    killed_while_writing(*arguments)


def killed_while_packing(arguments):
    """When every original is in the bag, and its manifest is not."""
    bag._manifest = lambda _: psutil.Process().kill()
    sys.exit(main(arguments))
