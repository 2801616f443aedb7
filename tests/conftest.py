import os

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _private_laboratory(tmp_path_factory, monkeypatch):
    """No test reads or changes the signatures, scale and letterhead of whoever runs it."""
    monkeypatch.setenv("GRAINSCOPE_LABORATORY", str(tmp_path_factory.mktemp("laboratory")))
