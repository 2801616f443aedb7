"""What several test modules share."""

from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"
DATA = SHARED / "data"
needs_real_files = pytest.mark.skipif(not DATA.is_dir(), reason="the real test files are not beside the checkout")
