import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.errors import SettingsError
from grainscope.methods.paper.denoisers import CHOICES, parse_denoiser


def test_settings_that_are_left_out_are_the_papers():
    assert str(parse_denoiser("tv")) == "tv:weight=0.002"
    assert str(parse_denoiser(" Wavelet: levels=2 ")) == "wavelet:family=bior4.4,levels=2,sigma=0.034"


@pytest.mark.parametrize("name", CHOICES)
def test_a_denoiser_is_written_as_it_is_read(name):
    assert parse_denoiser(str(parse_denoiser(name))) == parse_denoiser(name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("median", "no denoiser called 'median'"),
        ("tv:0.01", "It has weight, written as KEY=VALUE"),
        ("tv:weight=0", "from 0.0001 to 1"),
        ("tv:weight=nan", "from 0.0001 to 1"),
        ("tv:weight", "must be a number"),
        ("bilateral:window=4", "one of 3, 5, 7, 9"),
        ("auto:weight=1", "It has none"),
    ],
)
def test_a_wrong_denoiser_is_explained(text, cause):
    with pytest.raises(SettingsError, match=cause):
        parse_denoiser(text)


@given(st.sampled_from(["", "tv:", "tv:weight=", "wavelet:levels="]), st.text(max_size=8))
def test_any_text_is_read_or_refused(start, rest):
    with contextlib.suppress(SettingsError):
        assert parse_denoiser(start + rest).name in CHOICES
