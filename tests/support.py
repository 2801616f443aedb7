"""What several test modules share."""

from pathlib import Path

import pytest

from grainscope.analysis import Outcome, Settings, analyze
from grainscope.evaluation import metrics

SHARED = Path(__file__).parents[2] / "shared"
DATA = SHARED / "data"
needs_real_files = pytest.mark.skipif(not DATA.is_dir(), reason="the real test files are not beside the checkout")


def mcc(mask, truth):
    """Of two masks of any type."""
    return metrics.mcc(mask > 0, truth > 0)


def run(photo, *detectors):
    """Analyse with these detectors alone."""
    return analyze(photo, Settings(detectors))


def is_quiet(analysis):
    """No finding, and not because a test broke."""
    return analysis.outcome in (Outcome.NOTHING_FOUND, Outcome.NOT_TESTABLE)
