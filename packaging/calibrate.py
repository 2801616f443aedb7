"""Rebuild the shipped calibration and error rates, and print how they do on folds that they were not fitted to.

usage: python packaging/calibrate.py DATA CORPUS CACHE

DATA and CORPUS hold the public sets that docs/accuracy.md lists. CACHE gets the scripted files (about 6 GB) and what
was measured, so that only a changed detector is measured again.
"""

import os
import sys
from pathlib import Path

RESOURCES = Path(__file__).parents[1] / "resources/grainscope_resources"

if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As the command line has it, before numpy loads.
    from grainscope.evaluation.rebuild.rebuilding import rebuild
    from grainscope_app.cli.terminal import progress_bar

    data, corpus, cache = (Path(argument).resolve() for argument in sys.argv[1:])
    with progress_bar("Measuring") as progress:
        print(*rebuild(data, corpus, cache, RESOURCES, progress), sep="\n")
