"""How a case grows: a whole extraction, one picture more, many copies of one picture, and a long hash list.

usage: python -m tests.bench.bench_growth extraction|one-scene|one-more|copies|hashes [SIZE]

Each is timed at SIZE and at a tenth of it; `one-more` at a hundredth.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from tests.bench.extraction import write_extraction
from tests.bench.processes import GRAINSCOPE, best, measure
from tests.shots import file_of, resized, scene, shot


def command(*arguments):
    return best(1, GRAINSCOPE, *arguments)


def write_small(folder, numbers):
    folder.mkdir()
    for number in numbers:
        (folder / f"{number}.jpg").write_bytes(file_of(shot(scene(number, (168, 224)), number), 85))
    return folder


def extraction(folder, size, one_scene=False):
    """From `case add` to the end of `case run`. Some of its files are damaged, so either may exit with 1."""
    write_extraction(folder / "phone.zip", size, one_scene)
    command("case", "new", folder / "case")
    steps = ("add", folder / "case", folder / "phone.zip"), ("run", folder / "case")
    return [measure(GRAINSCOPE, "case", *step) for step in steps]


def one_more(folder, size):
    """`case run` after one picture has been added. One quick test stands in for the earlier ones' analyses."""
    command("case", "new", case := folder / "case")
    command("case", "add", case, write_small(folder / "earlier", range(size)))
    command("case", "run", case, "--detectors", "generator")
    command("case", "add", case, write_small(folder / "later", [size]))
    return [command("case", "run", case)]


def copies(folder, size):
    pixels = shot(scene(1))
    for number, factor in enumerate(np.linspace(0.5, 1, size)):
        (folder / f"{number}.jpg").write_bytes(file_of(resized(pixels, factor), 70 + number % 25))
    return [command("versions", folder)]


def hashes(folder, size):
    command("case", "new", case := folder / "case")
    command("case", "add", case, write_small(folder / "photos", range(30)))
    random = np.random.default_rng(0)
    with (folder / "list.txt").open("w") as file:
        file.writelines(random.bytes(16_000).hex("\n", 16) + "\n" for _ in range(size // 1000))
    return [command("case", "hashes", case, folder / "list.txt", "--as", "known")]


CHECKS = {
    "extraction": (extraction, 20_000, 10),
    "one-scene": (partial(extraction, one_scene=True), 20_000, 10),
    "one-more": (one_more, 3000, 100),
    "copies": (copies, 1000, 10),
    "hashes": (hashes, 10_000_000, 10),
}

if __name__ == "__main__":
    check, largest, step = CHECKS[sys.argv[1]]
    largest, seconds = int(sys.argv[2]) if sys.argv[2:] else largest, []
    for size in largest // step, largest:
        with tempfile.TemporaryDirectory() as scratch:
            costs = check(Path(scratch), size)
        seconds.append(sum(each.seconds for each in costs))
        print(f"{size:,}: {seconds[-1]:.1f} s, {max(each.gibibytes for each in costs):.2f} GiB", flush=True)
    print(f"{seconds[1] / seconds[0]:.1f} times as long")
