"""A video's origin against its length, and its timeline against FFmpeg's decoding. It needs `ffmpeg`.

usage: python -m tests.bench.bench_video [MINUTES] [CLIP]

CLIP, or else ten generated seconds of 1080p, is repeated without re-encoding to last MINUTES (1 by default).
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from grainscope.video.summary import summarise_video
from tests.bench.processes import GRAINSCOPE, measure

FFMPEG = "ffmpeg", "-nostdin", "-v", "error"
SCENE = "testsrc2=s=1920x1080:r=30:d=10,noise=alls=4:allf=t"


def origin_seconds(path):
    """The best of five, in processor time."""
    times = []
    for _ in range(5):
        with path.open("rb") as file:
            start = time.process_time()
            summarise_video(file)
            times.append(time.process_time() - start)
    return min(times)


def main(minutes="1", clip=None):
    with tempfile.TemporaryDirectory() as folder:
        long = Path(folder) / "long.mp4"
        if clip is None:
            coding = "-preset", "superfast", "-b:v", "8M", "-g", "30"
            subprocess.run([*FFMPEG, "-f", "lavfi", "-i", SCENE, *coding, clip := f"{folder}/clip.mp4"], check=True)
        repeat = "-stream_loop", "-1", "-i", clip, "-map", "0:v:0", "-t", str(60 * float(minutes)), "-c", "copy"
        subprocess.run([*FFMPEG, *repeat, long], check=True)
        print(
            f"origin: {origin_seconds(Path(clip)):.4f} s for the clip, {origin_seconds(long):.4f} s for {minutes} min"
        )
        plain = measure(*FFMPEG, "-i", long, "-f", "null", "-")
        ours = measure(GRAINSCOPE, "inspect", "--timeline", long)
        assert (plain.status, ours.status) == (0, 0), (plain, ours)
        print(
            f"timeline, as a whole command: {ours.seconds:.1f} s, {ours.seconds / plain.seconds:.2f} times FFmpeg's "
            f"({ours.processor_seconds / plain.processor_seconds:.2f} in processor time), {ours.gibibytes:.2f} GiB"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
