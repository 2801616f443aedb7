"""Intake of an extraction, against unzipping, hashing and decoding its pictures; and how soon a bomb is refused.

usage: python -m tests.bench.bench_intake [extraction [FILE.zip]] [bombs]
"""

import gzip
import hashlib
import io
import os
import resource
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.bench.processes import GRAINSCOPE, measure


def plainly(path, threads):
    """The least that any intake has to do, with Pillow, and nothing written."""
    from PIL import Image, UnidentifiedImageError

    with zipfile.ZipFile(path) as archive, ThreadPoolExecutor(threads) as pool:

        def take(entry):
            data = archive.read(entry)
            hashlib.sha256(data).digest()
            if data.startswith((b"\xff\xd8", b"\x89PNG", b"RIFF")):
                try:
                    Image.open(io.BytesIO(data)).load()
                except UnidentifiedImageError:
                    return

        list(pool.map(take, archive.infolist()))


def extraction(folder, path=None):
    if path is None:
        path = folder / "extraction.zip"
        subprocess.run([sys.executable, "-m", "tests.bench.extraction", path], check=True)
    code = "import sys; from tests.bench.bench_intake import plainly; plainly(sys.argv[1], int(sys.argv[2]))"
    serial, plain = (measure(sys.executable, "-c", code, path, threads) for threads in (1, os.cpu_count()))
    subprocess.run([GRAINSCOPE, "case", "new", folder / "case"], check=True, stdout=subprocess.DEVNULL)
    start = time.perf_counter()
    command = [GRAINSCOPE, "case", "add", folder / "case", path]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    process.stdout.readline()  # An exhibit is printed once it has its thumbnail.
    first = time.perf_counter() - start
    exhibits = 1 + sum(1 for _ in process.stdout)
    usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - start
    print(f"unzipping, hashing and decoding, on one core: {serial.seconds:.1f} s; on all: {plain.seconds:.1f} s")
    print(f"intake of {exhibits:,} exhibits: {seconds:.1f} s, {seconds / plain.seconds:.2f} times the latter")
    print(f"processor time of the intake: {usage.ru_utime + usage.ru_stime:.1f} s")
    print(f"first thumbnail after {first:.1f} s; at most {usage.ru_maxrss / 2**20:.2f} GiB")


def _copies(data, count):
    from tests.container_files import zip_file  # Late, so that the plain run does not pay for its libraries.

    return zip_file(dict.fromkeys(map(str, range(count)), data))


def _bombs():
    block = bytes(1 << 26)
    yield "ZIP of 64 ZIPs of 64 ZIPs of 64 MiB", _copies(_copies(_copies(block, 1), 64), 64)
    yield "ZIP of 40 ZIPs of 20,000 members", _copies(_copies(b"", 20_000), 40)
    yield "gzip of 64 GiB", gzip.compress(block) * 1024
    header = tarfile.TarInfo("zeros")
    header.size = 1 << 40
    yield "tar.gz that announces 1 TiB", gzip.compress(header.tobuf()) + gzip.compress(block) * 16
    yield "tar.gz of 5,000,000 members", gzip.compress(tarfile.TarInfo("empty").tobuf() * 100_000) * 50
    deep = b""
    for _ in range(500):
        deep = _copies(deep, 1)
    yield "ZIP 500 deep", deep


def bombs(folder):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

    for number, (title, data) in enumerate(_bombs()):
        case, path = folder / f"case {number}", folder / f"bomb {number}"
        path.write_bytes(data)
        subprocess.run([GRAINSCOPE, "case", "new", case], check=True, stdout=subprocess.DEVNULL)
        cost = measure(GRAINSCOPE, "case", "add", case, path, preexec_fn=cap)
        listed = subprocess.run([GRAINSCOPE, "case", "list", case, "--left-out"], capture_output=True).stdout
        ending = "refused" if cost.status == 1 and b"over a limit" in listed else "NOT REFUSED"
        print(
            f"{title}, {len(data):,} bytes: {ending} after {cost.seconds:.1f} s, {cost.gibibytes:.2f} GiB", flush=True
        )


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["extraction", "bombs"]
    with tempfile.TemporaryDirectory() as scratch:
        if "extraction" in wanted:
            extraction(Path(scratch), next((each for each in wanted if each.endswith(".zip")), None))
        if "bombs" in wanted:
            bombs(Path(scratch))
