"""Checking exhibits against a container that is supplied: is it the same file, and does it hold each of them?"""

import re
import tempfile
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from grainscope.case.case import Case
from grainscope.case.exhibits.register import Exhibit
from grainscope.case.exhibits.sources import Sources
from grainscope.case.storage.ledger import storable
from grainscope.intake.found import Found
from grainscope.intake.left_out import Refused
from grainscope.intake.walk import Offered, Walk, hash_file
from grainscope.photo import UnreadablePhoto, decode_photo
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, part, unwatched


@dataclass(frozen=True)
class ContainerCheck:
    statement: str
    problems: tuple[str, ...] = ()


def check_container(case: Case, path: Path, progress: Progress = unwatched) -> ContainerCheck:
    """It only reads. The container may have any name, and may be one that lay inside another."""
    sources = Sources(case.ledger)
    try:
        sha256 = hash_file(path, part(progress, 0, 0.3))
    except Refused as refusal:
        return ContainerCheck(f"{path} was not checked.", (f"{path}: {refusal.reason.words}. {refusal.detail}",))
    containers = sources.containers()
    same = [each for each in containers if each.sha256 == sha256]
    if not same:
        namesakes = [each.hash_words for each in containers if each.path.rpartition("/")[2] == path.name]
        recorded = f" The container of that name was recorded as: {namesakes[-1]}." if namesakes else ""
        problem = f"No exhibit came out of {path}, whose SHA-256 is {sha256}.{recorded}"
        return ContainerCheck(f"{path} is not a container of this case.", (problem,))
    expected: defaultdict[tuple[str, ...], list[Exhibit]] = defaultdict(list)
    chains = cache(sources.chain)
    for exhibit, key in sources.members().items():
        if top := next((each for each in chains(key) if each.sha256 == sha256), None):
            taken = case.exhibits.get(exhibit)
            expected[top.path.rpartition("/")[2], top.code_page, _place(taken.source[len(top.source) :])].append(taken)
    total = sum(map(len, expected.values()))
    readings = list(dict.fromkeys(place[:2] for place in expected))
    for index, (name, code_page) in enumerate(readings):
        share = part(progress, 0.3 + 0.7 * index / len(readings), 0.3 + 0.7 * (index + 1) / len(readings))
        with closing(Walk(tempfile.TemporaryFile, code_page, share).through([Offered(path, name, True)])) as events:
            for found in (event for event in events if isinstance(event, Found)):
                waiting = expected.get((name, code_page, _place(storable(found.place.source[len(str(path)) :]))), [])
                waiting[:] = [each for each in waiting if not _is_same(case, each, found)]
                found.content.discard()
    problems = tuple(
        f"{exhibit.title} is not in {path.name} at {place[2][1:]}, with the bytes that the case holds."
        for place, missing in expected.items()
        for exhibit in missing
    )
    statement = (
        f"{path} has the SHA-256 that was recorded for {same[0].path}, and holds "
        f"{total - len(problems):,} of the {counted(total, 'exhibit')} recorded from it."
    )
    return ContainerCheck(statement, problems)


def _place(path: str) -> str:
    """Without a PDF's page, which Grainscope 0.2 took from what a page may draw, and not from what it draws."""
    return re.sub(r"/(?:replaced after revision \d+/)?(?:page \d+|other objects)/(object \d+|inline )\d*", r"/\1", path)


def _is_same(case: Case, exhibit: Exhibit, found: Found) -> bool:
    """Another version of a library may write a rebuilt picture's pixels as other bytes."""
    if exhibit.sha256 == found.content.sha256:
        return True
    if "rebuilt" not in found.place.facts:
        return False
    try:
        fresh, stored = decode_photo(found.content.stream().read()).pixels, case.exhibits.photo(exhibit.id).pixels
    except UnreadablePhoto:
        return False
    return fresh.shape == stored.shape and bool((fresh == stored).all())
