"""Leads, combs, placing, stream hashes and stills; and that no damaged file gets past them without a message."""

import io
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grainscope.errors import Cancelled
from grainscope.video.comb import find_comb
from grainscope.video.findings import Findings
from grainscope.video.formats import UnreadableVideo
from grainscope.video.leads import Sign, find_leads, sensitivity
from grainscope.video.placing import place
from grainscope.video.reader import Video
from grainscope.video.stills import trace
from grainscope.video.streams import stream_hashes
from grainscope.video.summary import summarise_video
from grainscope.video.timeline import Timeline, measure
from tests.clips import clip, footage, remuxed
from tests.container_files import video_file
from tests.photo_files import mutations

FRAMES = footage(1)


def timeline_of(frames, **options):
    with Video(io.BytesIO(clip(frames, **options))) as video:
        return measure(video)


@cache
def whole():
    return timeline_of(FRAMES)


@pytest.mark.parametrize(
    ("frames", "leads"),
    [
        (FRAMES, []),
        (FRAMES[:40] + FRAMES[70:], [(Sign.CUT, 40, 41)]),
        (FRAMES[:40] + FRAMES[39:40] * 20 + FRAMES[60:], [(Sign.FREEZE, 40, 61)]),
        (FRAMES[:40] + FRAMES[41:], []),
        (FRAMES[:40] + [(0.7 * each).astype(np.uint8) for each in FRAMES[40:]], []),
    ],
    ids=["whole", "cut", "frozen", "a dropped frame", "a step in exposure"],
)
def test_cuts_and_freezes_are_leads_and_a_cameras_own_lapses_are_not(frames, leads):
    assert [(each.sign, each.before, each.after) for each in find_leads(timeline_of(frames))] == leads


def test_a_still_scene_would_hide_a_cut_and_says_so():
    assert sensitivity(timeline_of(FRAMES[:1] * 50)) == 0 < 0.8 < sensitivity(whole())


def test_an_earlier_encodings_comb_is_found_and_shifts_at_a_cut():
    rng = np.random.default_rng(0)
    noisy = [np.clip(each + rng.normal(0, 5, each.shape), 0, 255).astype(np.uint8) for each in footage(0, 300)]
    with Video(io.BytesIO(clip(noisy, g="15", bf="0", crf="30", sc_threshold="0"))) as first:
        frames = [each.frame.to_ndarray(format="rgb24") for each in first.frames(1)]
        assert find_comb(measure(first)) is None
    comb = find_comb(timeline_of(frames[:160] + frames[197:], g="250", bf="0", sc_threshold="0"))
    assert (comb.step, [first % 15 for first, _ in comb.runs]) == (15, [1, (1 - 37) % 15])
    assert comb.runs[1][0] == pytest.approx(161, abs=15)


@settings(max_examples=6)
@given(st.integers(0, 15), st.integers(30, 45), st.integers(6, 30))
def test_a_smaller_darker_copy_is_placed_with_what_it_lacks(start, cut, length):
    frames = [
        cv2.resize(each, (80, 60), interpolation=cv2.INTER_AREA) // 2 + 40
        for each in FRAMES[start:cut] + FRAMES[cut + length : 95]
    ]
    found = place(whole(), timeline_of(frames, crf="26"))
    assert (found.covered, found.missing, found.added) == ((start + 1, 95), [(cut + 1, cut + length)], [])


def test_a_copy_between_black_bars_is_placed():
    padded = [np.pad(each, ((48, 48), (0, 0), (0, 0))) for each in FRAMES[20:70]]
    assert place(whole(), timeline_of(padded)).covered == (21, 70)


def test_added_and_reordered_spans_are_told_and_a_stranger_is_no_version():
    assert place(whole(), timeline_of(FRAMES[:40] + footage(3)[:20] + FRAMES[40:])).added == [(41, 60)]
    assert place(whole(), timeline_of(FRAMES[50:] + FRAMES[:50])).reordered
    assert place(timeline_of(footage()), timeline_of(footage(path=1))) is None


def test_a_stream_keeps_its_hash_in_any_container_and_loses_it_when_encoded_again():
    data = clip(FRAMES[:20])
    own, *rest, other = (
        stream_hashes(io.BytesIO(each))
        for each in (
            data,
            remuxed(data, "matroska"),
            remuxed(data, "mpegts"),
            remuxed(data, "h264"),
            clip(FRAMES[:20], crf="19"),
        )
    )
    assert rest == [own] * 3
    assert other != own


def test_a_still_with_a_players_bars_is_traced_to_its_frame():
    with Video(io.BytesIO(clip(FRAMES))) as video:
        still, stranger = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (FRAMES[32], footage(3)[32]))
        assert trace(np.pad(still, ((40, 40), (0, 0))), video, whole())[0] == 33
        assert trace(stranger, video, whole()) is None


def test_a_timeline_is_the_same_on_any_number_of_threads_and_can_be_cancelled():
    def cancel(share):
        if share > 0.5:
            raise Cancelled

    with Video(io.BytesIO(clip(FRAMES))) as video:
        with pytest.raises(Cancelled):
            measure(video, cancel)
        one, many = (Timeline.from_bytes(measure(video, threads=each).to_bytes()) for each in (1, 4))
    assert (one.likeness == many.likeness).all()
    assert Findings.from_json(Findings.of(one).to_json()) == Findings.of(many)


@cache
def container(name):
    if name == "avi":
        return video_file(FRAMES[:12], "avi")
    data = clip([cv2.resize(each, (48, 32)) for each in FRAMES[:24]])
    return remuxed(data, name, skip=5 * (name == "mp4"))


@pytest.mark.parametrize("name", ["mp4", "matroska", "mpegts", "h264", "flv", "avi"])
@given(st.data())
def test_a_cut_or_mutated_container_gives_a_result_or_a_message(name, choice):
    data = container(name)
    index = max(0, data.rfind(b"moov") - 4) * choice.draw(st.booleans())  # Most of what can go wrong is in there.
    file, message = io.BytesIO(data[:index] + choice.draw(mutations(data[index:]))), "."
    try:
        summarise_video(file)
        stream_hashes(file)
        with Video(file, hidden=name == "mp4" and choice.draw(st.booleans())) as video:
            assert video.rows()
            timeline = measure(video, threads=1)
            assert Findings.of(timeline).frames == video.count()
            assert video.frame(video.count()).pixels.ndim == 3
    except UnreadableVideo as error:
        message = str(error)
    assert message.endswith(".")
