"""Frames against FFmpeg's own, and in files that are damaged, spliced or have more than one track."""

import io
import shutil
import subprocess

import av
import numpy as np
import pytest

from grainscope.photo.hdr import tone_mapped
from grainscope.photo.video_frame import for_the_screen, frame_file
from grainscope.video.leads import Sign, find_leads
from grainscope.video.reader import Video
from grainscope.video.timeline import measure
from tests.clips import clip, footage, remuxed
from tests.container_files import video_file
from tests.support import DATA, needs_real_files

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def ffmpeg(*arguments):
    return subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True, capture_output=True).stdout


@needs_ffmpeg
@pytest.mark.parametrize(
    ("name", "options", "shown"),
    [
        ("untagged.mp4", "-pix_fmt yuv420p", (720, 1280)),
        ("full.mp4", "-vf scale=out_range=pc,format=yuv420p -color_range pc -colorspace bt709", (720, 1280)),
        ("deep.mp4", "-pix_fmt yuv420p10le -colorspace bt709", (720, 1280)),
        ("interlaced.mts", "-pix_fmt yuv420p -flags +ilme+ildct -colorspace bt709", (720, 1280)),
        ("stretched.mp4", "-vf format=yuv420p,setsar=3/2", (720, 1920)),
    ],
)
def test_a_frame_has_the_colours_that_ffmpeg_gives(tmp_path, name, options, shown):
    bars = "-f", "lavfi", "-i", "smptebars=s=1280x720:d=0.12"
    ffmpeg(*bars, "-preset", "ultrafast", *options.split(), path := tmp_path / name)
    expected = np.frombuffer(ffmpeg("-i", path, "-pix_fmt", "rgb24", "-f", "rawvideo", "-"), np.uint8)
    with path.open("rb") as file, Video(file) as video:
        assert video.count() * 720 * 1280 * 3 == expected.size
        pixels = video.frame(2).pixels
        assert video.frame(2, 4000).pixels.shape[:2] == shown
    error = np.abs(pixels / (257 if "deep" in name else 1) - expected.reshape(-1, 720, 1280, 3)[1])
    assert np.quantile(error, 0.95) <= 3


def test_ten_bit_colour_is_right_without_an_oracle():
    colour = np.full((32, 32, 3), (58, 159, 75), np.uint8)
    with Video(io.BytesIO(video_file([colour] * 2, codec="libx264", pixel_format="yuv420p10le"))) as video:
        assert np.abs(video.frame(1).pixels / 257 - colour).max() <= 3


@pytest.mark.parametrize(("transfer", "white"), [(18, 0.75), (16, 0.58)])
def test_hdr_white_is_shown_light_and_grey_and_a_kept_frame_says_how(transfer, white):
    ramp = np.round(np.array([0, white / 2, white, 1]) * 65535).astype(np.uint16)[None, :, None].repeat(3, 2)
    shown = tone_mapped(ramp, 9, transfer)
    assert np.ptp(shown, axis=2).max() <= 1
    assert shown[0, 0, 0] == 0 < shown[0, 1, 0] < 215 < shown[0, 2, 0] < shown[0, 3, 0]
    assert (for_the_screen(frame_file(ramp, 1, 0, (9, transfer)))(ramp) == shown).all()
    assert for_the_screen(frame_file(ramp, 1, 0))(ramp) is ramp


@pytest.mark.parametrize("later", [-50, 500])
def test_time_runs_on_where_a_transport_streams_clock_jumps(later):
    parts = (
        remuxed(clip(footage()[start : start + 30]), "mpegts", later=100 + by) for start, by in ((0, 0), (30, later))
    )
    with Video(io.BytesIO(b"".join(parts))) as video, Video(io.BytesIO(clip(footage()[:60]))) as whole:
        assert video.index().seconds == pytest.approx(np.arange(60) / 25)
        for number in (45, 15, 31, 30, 60):
            assert np.abs(video.frame(number).pixels.astype(int) - whole.frame(number).pixels).mean() < 4
        [lead] = find_leads(measure(video))
    assert (lead.sign, lead.after, lead.size) == (Sign.CLOCK, 31, pytest.approx(later - 1.2))


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
@pytest.mark.parametrize("harm", ["blanked", "garbled"])
def test_damage_is_told_until_the_next_key_frame_and_is_filled_in_alike_every_time(codec, harm):
    noisy = [
        np.clip(each + np.random.default_rng(at).normal(0, 9, each.shape), 0, 255).astype(np.uint8)
        for at, each in enumerate(footage()[:24])
    ]
    own = {"x265-params": "log-level=none:keyint=12:min-keyint=12:bframes=0:wpp=0:open-gop=0:pools=none:ctu=16"}
    data = video_file(
        noisy, codec=codec, g="12", bf="0", preset="ultrafast", crf="16", qmax="51", **own if codec == "libx265" else {}
    )
    with av.open(io.BytesIO(data)) as container:
        start, size = [(each.pos, each.size) for each in container.demux(video=0)][4]
    middle = slice(start + size // 3, start + size // 3 + 64)
    data = bytearray(data)
    data[middle] = bytes(64) if harm == "blanked" else np.random.default_rng(2).bytes(64)
    with Video(io.BytesIO(data)) as video:
        assert [number for number in range(1, 25) if video.frame(number, 64).damaged] == list(range(5, 13))
        first = video.frame(9).pixels
        video.frame(20, 64), video.frame(7, 64)
        assert (video.frame(9).pixels == first).all()
        assert np.flatnonzero(measure(video).damaged).tolist() == list(range(4, 12))


def test_a_stream_that_starts_between_key_frames_is_counted_from_the_first():
    with av.open(io.BytesIO(data := remuxed(clip(footage()[:30], sc_threshold="0"), "mpegts"))) as container:
        third = [each.pos for each in container.demux(video=0)][3]
    with Video(io.BytesIO(data[: 3 * 188] + data[third:])) as video, Video(io.BytesIO(data)) as whole:
        assert video.count() == 20
        assert (video.frame(1).pixels == whole.frame(11).pixels).all()


def test_frames_that_lead_an_open_group_count_only_if_they_can_be_decoded():
    data = clip(footage()[:30], "mpegts", **{"x264-params": "open-gop=1:scenecut=0:b-adapt=0:keyint=11"})
    with av.open(io.BytesIO(data)) as container:
        second = [each.pos for each in container.demux(video=0) if each.is_keyframe][1]
    with av.open(io.BytesIO(cut := data[: 3 * 188] + data[second:])) as container, Video(io.BytesIO(cut)) as video:
        assert video.count() == len(list(container.decode(video=0))) < len(video.index().packets)
        assert not video.frame(1).damaged


@needs_real_files
@pytest.mark.parametrize(
    ("name", "track", "count", "shape", "colour"),
    [
        ("hdr_10bit.mp4", 1, 10, (240, 320), (58, 159, 75)),
        ("cctv_dahua.dav", 1, 20, (288, 352), (205, 56, 43)),
        ("cctv_raw.h264", 1, 10, (240, 352), (58, 169, 82)),
        ("dashcam_front_rear.mp4", 2, 10, (180, 320), (203, 54, 62)),
    ],
)
def test_files_that_were_misread(name, track, count, shape, colour):
    with (DATA / "misread" / name).open("rb") as file, Video(file, track) as video:
        pixels = video.frame(1).pixels
        assert (video.count(), video.frame(count).pixels.shape[:2]) == (count, shape)
    assert pixels[shape[0] // 4, shape[1] // 4] / (257 if "hdr" in name else 1) == pytest.approx(colour, abs=3)
