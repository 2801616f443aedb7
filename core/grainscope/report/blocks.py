"""The pieces from which a part of a report is written. `blocks.typ` sets them; their text is never read as markup."""

from collections.abc import Iterator, Sequence

from grainscope.report.typesetting import Asset, Content, Prose
from grainscope.runtime.text import listed

Block = Content
LONG_NOTE = 100
"""Characters. A shorter note takes no more room than a reference to it."""


def heading(text: str) -> Block:
    return {"kind": "heading", "text": text}


def paragraph(text: str | Block, lead_in: str = "", small: bool = False) -> Block:
    """The software's words. `lead_in` opens the paragraph in bold. A small one without it is a note, printed once."""
    block = {"kind": "paragraph", "text": text, "lead_in": lead_in, "small": small}
    is_note = small and not lead_in and len(text) > LONG_NOTE
    return block | {"once": text, "again": "The note on page {} holds here too."} if is_note else block


def qualified(text: str, again: str = "") -> Block:
    """Text for a paragraph or a fact, whose last sentence qualifies the others and is printed `once`."""
    first, stop, last = text.rpartition(". ")
    return {"sentence": first + ".", "caveat": once(last, again)} if stop else {"sentence": text, "caveat": None}


def once(text: str, again: str) -> Block:
    """Words that are printed where they first occur. Later `again` stands for them, with that page for its `{}`."""
    return {"kind": "words", "text": text, "once": text, "again": again}


def caution(text: str) -> Block:
    """What the reader must not miss, such as that a result is no longer to be relied on. It is printed once."""
    return once(text, "The caution on page {} applies here too.") | {"kind": "caution"}


def facts(pairs: Sequence[tuple[str, str | Block]]) -> Block:
    """Names beside their values."""
    return {"kind": "facts", "pairs": list(pairs)}


def table(headings: Sequence[str], rows: Sequence[Sequence[str | Content]], widths: Sequence[float] = ()) -> Block:
    """A cell is text or a `badge`. `widths` are in proportion to one another. For long lists, use `register`."""
    return {"kind": "table", "headings": list(headings), "rows": list(rows), "widths": widths or [1] * len(headings)}


def register(entries: Sequence[Sequence[str]]) -> Block:
    """A list of any length in small type. Each entry is a few lines, and those after its first are indented."""
    return {"kind": "register", "entries": entries}


def listing(title: str, lines: Sequence[str]) -> Block:
    """Lines of up to 100 characters in type of one width, with their spaces kept."""
    return {"kind": "listing", "title": title, "lines": list(lines)}


def bullets(title: str, items: Sequence[str]) -> Block:
    """A boxed list, such as the innocent explanations. It is printed once."""
    return once("\n".join(items), f"{title}: see page {{}}.") | {"kind": "bullets", "text": title, "items": list(items)}


def figure(panels: Sequence[Content], caption: str, columns: int = 0) -> Block:
    """Panels from `Figures.draw`, side by side. The caption first says what to look at.

    Without panels, nothing is printed. Maps that show nothing are named in one line.
    """
    pictured = [each for each in panels if "plain" not in each]
    plain = listed(f"“{each['plain']}”" for each in panels if "plain" in each)
    return {
        "kind": "figure",
        "panels": pictured,
        "caption": caption,
        "columns": columns or max(2, len(pictured)),
        "plain": plain and f"Not printed, since there is nothing to see in it: {plain}.",
    }


def opinion(
    title: str, text: str, by: str = "", beside: Sequence[Content] = (), reviewer: bool = False, lead_in: str = ""
) -> Block:
    """A person's words, which look unlike the software's. `by` is their name and the time; `beside` holds a panel."""
    return {
        "kind": "opinion",
        "title": title,
        "lead_in": lead_in,
        "text": Prose(text),
        "by": by,
        "panels": list(beside),
        "reviewer": reviewer,
    }


def together(*blocks: Block) -> Block:
    """Kept on one page, so they must fit on one."""
    return {"kind": "together", "blocks": list(blocks)}


def attachment(name: str, description: str, text: str) -> Block:
    """A file inside the PDF."""
    media = {"json": "application/json", "csv": "text/csv"}.get(name.rpartition(".")[2], "text/plain")
    file = Asset(text)
    return {"kind": "attachment", "name": name, "description": description, "media": media, "file": file}


def every_block(content: object) -> Iterator[Block]:
    """Those anywhere within some content."""
    if isinstance(content, dict):
        if "kind" in content:
            yield content
        for name, value in content.items():
            if name not in ("entries", "rows"):
                yield from every_block(value)
    elif isinstance(content, list):
        for each in content:
            yield from every_block(each)
