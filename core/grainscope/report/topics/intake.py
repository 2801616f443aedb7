"""What was taken out of what was received, and what was left out and why."""

from collections import Counter
from functools import cached_property

from grainscope.case import LeftOut, Sources
from grainscope.report import blocks
from grainscope.report.blocks import Block
from grainscope.report.topics import Topic
from grainscope.runtime.text import capitalised, counted

MOST_IN_SECTION = 20
"""Of the containers, and of the files that could not be looked into. The lists of files have them all."""


class IntakeTopic(Topic):
    order = 5

    @cached_property
    def _sources(self) -> Sources:
        return Sources(self.case.ledger)

    @cached_property
    def _left_out(self) -> list[LeftOut]:
        return self._sources.left_out()

    @cached_property
    def _hidden(self) -> list[LeftOut]:
        return [each for each in self._left_out if each.reason.may_hide_pictures]

    def cautions(self) -> list[str]:
        return self._unfinished() + ([_not_looked_into(self._hidden)] if self._hidden else [])

    def received(self) -> list[Block]:
        return [*map(blocks.caution, self._unfinished()), *self._containers(), *self._files_left_out()]

    def provenance(self, exhibit: int) -> list[tuple[str, str]]:
        return self._sources.provenance_rows(exhibit)

    def glossary(self) -> dict[str, str]:
        words = "A file that holds other files, such as an archive, a document or an e-mail."
        return {"Container": words} if self._sources.containers() else {}

    def appendix(self) -> list[Block]:
        parts = []
        if len(containers := self._sources.containers()) > len(self._outermost()[:MOST_IN_SECTION]):
            entries = {(each.path, f"{each.format}, {each.size:,} bytes, {each.hash_words}"): 0 for each in containers}
            parts += [blocks.heading("Containers"), blocks.register(list(entries))]
        if self._left_out:
            parts += [blocks.heading("Files left out"), blocks.register([_entry(each) for each in self._left_out])]
        return parts

    def _unfinished(self) -> list[str]:
        return [
            f"The intake of {each.sources[0].name}{' and others' * (len(each.sources) > 1)} was not finished. "
            "Some of the files offered may be neither among the exhibits nor among those left out."
            for each in self._sources.unfinished()
        ]

    def _outermost(self) -> list[tuple[str, str]]:
        containers, counts = {each.key: each for each in self._sources.containers()}, Counter[str]()
        for key, count in Counter(self._sources.members().values()).items():
            counts[self._sources.chain(key)[0].key] += count
        same: Counter[tuple[str, str]] = Counter()
        for each in containers.values():
            if not each.outer:
                supplier = f", from {each.received_from}" if each.received_from else ""
                what = f"{each.path}: {each.format}, {each.size:,} bytes{supplier}"
                same[what, each.hash_words] += counts[each.key]
        return [(f"{what}; {counted(count, 'exhibit')}", f"SHA-256 {sha256}") for (what, sha256), count in same.items()]

    def _containers(self) -> list[Block]:
        if not (entries := self._outermost()):
            return []
        text = (
            f"Pictures were taken out of {counted(len(entries), 'container')} received. The case holds those pictures, "
            "and not the containers. Each picture can be checked against its container, if that is supplied."
        )
        more = " The first are listed here, and all under “Lists of files”." * (len(entries) > MOST_IN_SECTION)
        return [blocks.heading("Containers"), blocks.paragraph(text + more), blocks.register(entries[:MOST_IN_SECTION])]

    def _files_left_out(self) -> list[Block]:
        if not self._left_out:
            return []
        reasons = Counter(each.reason for each in self._left_out)
        text = f"Offered, and not examined: {counted(len(self._left_out), 'file')}. They are under “Lists of files”."
        rows = [(capitalised(reason.words), f"{count:,}") for reason, count in reasons.most_common()]
        parts = [
            blocks.together(
                blocks.heading("Files left out"),
                blocks.paragraph(text),
                blocks.table(("Reason", "Files"), rows, (3, 1)),
            )
        ]
        if self._hidden:
            entries = [_entry(each) for each in self._hidden[:MOST_IN_SECTION]]
            parts += [blocks.caution(_not_looked_into(self._hidden)), blocks.register(entries)]
        return parts


def _not_looked_into(files: list[LeftOut]) -> str:
    return (
        f"{counted(len(files), 'file')} could not be looked into, or only in part, and may hold pictures that were "
        "not examined."
    )


def _entry(file: LeftOut) -> list[str]:
    size = "" if file.size is None else f"{file.size:,} bytes"
    facts = "; ".join(filter(None, (file.reason.words, size, file.sha256 or "no hash could be taken")))
    return [file.path, facts, *filter(None, [file.detail])]
