"""The scale on which verdicts are given. A laboratory keeps its own, and a case keeps the one that it uses."""

from collections.abc import Iterable
from pathlib import Path

from grainscope.case.errors import CaseError, writing_to
from grainscope.case.examinations.answers import Question
from grainscope.runtime.laboratory import laboratory_folder
from grainscope.runtime.text import read_text

Scale = tuple[str, ...]
DEFAULT_SCALE: Scale = (
    "Strong support for alteration",
    "Some support for alteration",
    "Inconclusive",
    "Some support for no alteration",
    "Strong support for no alteration",
    "Support for generation by software",
    "Not suitable for examination",
)
_PROPOSITIONS = {
    Question.VERSION: ("a common source", "separate sources"),
    Question.GENERATED: ("generation by software", "no generation by software"),
    Question.HISTORY: ("the history that the file records", "another history than the file records"),
    Question.CAMERA: ("the named camera", "another camera"),
}
"""For each question but alteration, the two that a verdict weighs."""
LONGEST_LEVEL = 80


def checked_scale(levels: Iterable[str]) -> Scale:
    """Without blank lines. Raises `CaseError` unless it can be used."""
    scale = tuple(filter(None, (" ".join(level.split()) for level in levels)))
    if len(scale) < 2:
        raise CaseError("A scale needs at least two levels, one on each line.")
    if len({level.casefold() for level in scale}) < len(scale):
        raise CaseError("Two levels of the scale have the same words.")
    if max(map(len, scale)) > LONGEST_LEVEL:
        raise CaseError(f"A level of the scale has at most {LONGEST_LEVEL} characters.")
    return scale


def default_scale(question: Question) -> Scale:
    if question is Question.ALTERED:
        return DEFAULT_SCALE
    one, other = _PROPOSITIONS[question]
    levels = f"Strong support for {one}", f"Some support for {one}", "Inconclusive"
    return *levels, f"Some support for {other}", f"Strong support for {other}", "Not suitable for examination"


def laboratory_scale(question: Question = Question.ALTERED) -> Scale:
    """The scale of a case that has none of its own yet."""
    path = _scale_file(question)
    try:
        return checked_scale(read_text(path).splitlines()) if path.is_file() else default_scale(question)
    except CaseError as error:
        raise CaseError(f"The laboratory's scale in {path} cannot be used. {error}") from error


def save_laboratory_scale(levels: Iterable[str], question: Question = Question.ALTERED) -> None:
    scale, path = checked_scale(levels), _scale_file(question)
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{level}\n" for level in scale), "utf-8")


def _scale_file(question: Question) -> Path:
    return laboratory_folder() / ("scale.txt" if question is Question.ALTERED else f"scale-{question}.txt")
