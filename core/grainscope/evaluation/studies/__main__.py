"""Measure the rates that Grainscope quotes, and write them into its resources."""

import argparse
import os
from importlib.resources import files
from pathlib import Path


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As the command line has it, before numpy loads.
    from rich.progress import Progress

    from grainscope.evaluation.studies.collection import Collection
    from grainscope.evaluation.studies.contract import STUDIES, run_study

    parser = argparse.ArgumentParser("python -m grainscope.evaluation.studies", description=__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("data", type=Path, help="the folder with the listings of the public sets")
    parser.add_argument("corpus", type=Path, help="the folder with the listed files that DATA lacks")
    parser.add_argument("cache", type=Path, help="gets scripted files and what was measured")
    parser.add_argument("--out", type=Path, default=files("grainscope_resources"), help="gets the tables")
    given = parser.parse_args()
    collection = Collection(given.data.resolve(), given.corpus.resolve(), given.cache.resolve())
    with Progress(transient=True) as bar:
        task = bar.add_task(given.study, total=1)
        report = run_study(given.study, collection, lambda share: bar.update(task, completed=share))
    report.write(given.out)
    print(*report.lines, sep="\n")


if __name__ == "__main__":
    main()
