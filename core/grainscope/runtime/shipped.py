"""The tables that the studies measured, as they come with Grainscope."""

import json
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def shipped_table(name: str) -> Any:
    """The content of `name`.json. Every caller gets the same object, and must not change it."""
    return json.loads(files("grainscope_resources").joinpath(f"{name}.json").read_bytes())
