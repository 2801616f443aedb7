"""A digest of the code that measures. If it changes, what was measured with the old code no longer holds."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from grainscope.analysis import DEFAULTS

CONDITION = "condition"
PARTS = (CONDITION, *DEFAULTS.detectors)
_MEASURING = (
    "grainscope.model.whole_picture",
    "grainscope.detectors.",
    "grainscope.traces.",
    "grainscope.decision.",
)


@cache
def digest(part: str) -> str:
    """Of one of `PARTS`, with all that it imports from the measuring layers. Wording and layout do not count."""
    waiting = (
        ["grainscope.traces.condition"]
        if part == CONDITION
        else [f"grainscope.detectors.{part}.detector", "grainscope.decision.features"]
    )
    trees: dict[str, ast.Module] = {}
    while waiting:
        module = waiting.pop()
        source = files("grainscope").joinpath(module.removeprefix("grainscope.").replace(".", "/") + ".py")
        if module not in trees and module.startswith(_MEASURING) and source.is_file():
            trees[module] = ast.parse(source.read_bytes())
            for node in ast.walk(trees[module]):
                if isinstance(node, ast.ImportFrom):
                    waiting += [str(node.module), *(f"{node.module}.{name.name}" for name in node.names)]
    words = (word for module in sorted(trees) for word in arithmetic(trees[module]))
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]


def whole_digest() -> str:
    return hashlib.sha256("".join(map(digest, PARTS)).encode()).hexdigest()[:12]


def arithmetic(node: ast.AST) -> Iterator[str]:
    """Operations, names and numbers, without text, imports and annotations."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.JoinedStr | ast.Import | ast.ImportFrom):
        return
    yield type(node).__name__
    for field, value in ast.iter_fields(node):
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, ast.AST) and field not in ("annotation", "returns"):
                yield from arithmetic(each)
            elif isinstance(each, int | float | complex) or field in ("id", "attr"):
                yield repr(each)
