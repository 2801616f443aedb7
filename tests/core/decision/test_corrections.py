from dataclasses import replace

import pytest

from grainscope.analysis import analyze
from grainscope.decision.corrections import corrections
from grainscope.evaluation.generated import generate


@pytest.mark.parametrize("edit", [None, "clone-turned"])
def test_only_a_finding_from_before_the_calibration_is_marked(edit):
    today = analyze(generate((320, 448), 1, edit).photo())
    assert not corrections(today)
    assert bool(corrections(replace(today, calibration=""))) == bool(edit)
