"""The folders that the measuring commands write. Each may replace only what it wrote before."""

import json
from pathlib import Path

from grainscope.runtime.outputs import Output, check_folder


def prepare(folder: Path, marker: str, keys: set[str], *names: str) -> None:
    """Make the folder. `marker` is the command's JSON file, known by its `keys`; `names` are its other files."""
    kind = Output(
        "an earlier result",
        lambda path: isinstance(record := json.loads(path.read_bytes()), dict) and keys <= record.keys(),
    )
    check_folder(folder, [marker, *names], (marker, kind))
    folder.mkdir(parents=True, exist_ok=True)
