"""What several test modules share."""

from pathlib import Path

import numpy as np
import pytest

from grainscope.analysis import Settings, analyze

SHARED = Path(__file__).parents[2] / "shared"
DATA = SHARED / "data"
needs_real_files = pytest.mark.skipif(not DATA.is_dir(), reason="the real test files are not beside the checkout")


def mcc(mask, truth):
    """Matthews correlation of two masks; 0 if either is all alike."""
    mask, truth = mask.ravel() > 0, truth.ravel() > 0
    return float(np.corrcoef(mask, truth)[0, 1]) if mask.std() and truth.std() else 0.0


def run(photo, *detectors):
    """Analyse with these detectors alone."""
    return analyze(photo, Settings(detectors))
