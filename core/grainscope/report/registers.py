"""Long lists. The typesetter needs about 340 bytes of memory for each character, so a report prints only so many."""

import re
from collections.abc import Sequence

from grainscope.report.blocks import Block, attachment, paragraph

MOST_CHARACTERS = 2_500_000
"""In all lists together: the names and hashes of some 20,000 exhibits, on 480 pages, and 850 MB."""
PREVIEW_CHARACTERS = 20_000
_UNBREAKABLE = re.compile(r"([^\s/]{80})(?=\S)")


def fit(registers: Sequence[Block], preview: bool) -> None:
    """Make each ready to print. The shortest are printed whole; one that must be cut says so, and is attached whole."""
    left = PREVIEW_CHARACTERS if preview else MOST_CHARACTERS
    for number, register in enumerate(sorted(registers, key=lambda each: len(each["entries"])), 1):
        entries, room, printed = register["entries"], left // (len(registers) - number + 1), []
        for entry in entries:
            if (size := sum(map(len, entry))) > room:
                break
            printed.append([piece for line in entry for piece in _UNBREAKABLE.sub("\\1\0", line).split("\0")])
            room, left = room - size, left - size
        register |= {"entries": printed, "after": []}
        if (rest := len(entries) - len(printed)) and preview:
            register["after"] = [paragraph("", f"The exported report lists {rest:,} more.")]
        elif rest:
            name, text = f"list-{number}.txt", "".join("\t".join(entry) + "\n" for entry in entries)
            words = f"The list goes on for {rest:,} more entries. The attached file {name} holds all of it."
            register["after"] = [paragraph("", words), attachment(name, "A list that is too long to print", text)]
