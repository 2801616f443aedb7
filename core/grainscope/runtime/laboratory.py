"""Where a laboratory keeps what it uses in every case."""

import os
from pathlib import Path

VARIABLE = "GRAINSCOPE_LABORATORY"
"""Names another folder, such as one that several examiners share."""


def laboratory_folder() -> Path:
    """It need not exist yet."""
    from typer import get_app_dir

    return Path(os.environ.get(VARIABLE) or get_app_dir("Grainscope"))
