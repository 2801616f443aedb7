"""The terms that a report explains."""

import re
from collections.abc import Iterator, Mapping

from grainscope.report.case_facts import CaseFacts

_TERMS = {
    "95% interval": "The range of true rates that the counts are consistent with. Few photos give a wide range.",
    "Colour-filter pattern": "Most cameras measure one colour at each pixel and calculate the other two. That leaves "
    "a faint, regular pattern, also called the camera's mosaic.",
    "Condition": "What a file has been through, such as compression or resizing. It is never itself a finding.",
    "Correlation": "How closely two sets of numbers rise and fall together: 1 is perfectly, 0 is not at all.",
    "False alarm": "A finding in a photo that is known to be untouched.",
    "Finding": "A region that passed a test's threshold. It is an observation, not an opinion.",
    "JPEG": "The usual way to compress photos. It works on squares of 8 by 8 pixels, and loses some detail.",
    "Layer": "A map of one measurement over the photo.",
    "Lead": "A sign too weak to be a finding. One in a photo is printed only where the examiner adopts it.",
    "Linked region": "The part of the same photo that a region repeats, or from which it differs.",
    "Mask": "A picture that marks the regions found.",
    "Model-labelled (labelled by a model)": "Said of trial files whose history is not on record. An AI language model "
    "sorted them by their names, metadata and appearance, and may have erred. No such model examined this case.",
    "Noise residual": "The fine grain that is left when a smoothed copy is taken away from a photo.",
    "Rarity": "How many untouched photos in a like condition showed anything as strong.",
    "Run": "One analysis of one exhibit. Every run is kept, those that failed or were cancelled too.",
    "Scripted": "Said of trial edits that a program made, and not a person.",
    "SHA-256": "A hash: a number calculated from every byte of a file. Any change to the file changes it.",
    "Threshold": "The value that a measurement must pass to count as a finding. It is fixed in the software. How far "
    "a region passes it is not a probability.",
    "Verdict": "The examiner's opinion on one question about an exhibit. It is not the court's.",
}
OUTCOMES = {
    "Inconsistent": "The outcome where a region passed a test's threshold. Tests sometimes raise false alarms.",
    "Not testable": "The outcome where the traces that a test needs are absent, as often after ordinary sharing.",
    "Failed": "The outcome where the file could not be read, or a test could not be completed.",
    "Uncalibrated": "The outcome where only methods without a measured threshold were run. They give no finding.",
}
"""For the annex. In the statement, each answer explains itself."""


def glossary(known: CaseFacts) -> dict[str, str]:
    terms = _TERMS | {term: meaning for topic in known.topics for term, meaning in topic.glossary().items()}
    return dict(sorted(terms.items(), key=lambda each: each[0].casefold()))


def used_in(content: object, terms: Mapping[str, str]) -> list[tuple[str, str]]:
    """Those of the terms that occur in some content, with their meanings. Its hashes are printed as `SHA-256`."""
    text = " ".join(_strings(content))
    forms = {term: "|".join(map(re.escape, term.removesuffix(")").split(" ("))) for term in terms}
    return [(term, meaning) for term, meaning in terms.items() if re.search(rf"\b({forms[term]})s?\b", text, re.I)]


def _strings(content: object) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, dict):
        yield "SHA-256" * ("sha256" in content)
        yield from _strings(list(content.values()))
    elif isinstance(content, list | tuple):
        for each in content:
            yield from _strings(each)
