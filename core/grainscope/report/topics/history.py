"""What happened to each file: its observations, origin, dates, Content Credentials and the pictures it carries."""

from collections.abc import Iterator, Mapping, Sequence

from grainscope.case import Description
from grainscope.case.examinations.history import trust_checks
from grainscope.case.exhibits.describing_anew import descriptions_of
from grainscope.photo.credentials import CredentialState
from grainscope.photo.origin.rates import RATES
from grainscope.report.blocks import Block, caution, facts, heading, paragraph, qualified
from grainscope.report.figures import Figures
from grainscope.report.topics import Topic
from grainscope.runtime.text import capitalised

MAX_LINES = 12
_OUTDATED = (
    "An earlier version of Grainscope described this file. It misread some kinds of metadata, and called Content "
    "Credentials invalid when only the certificate had lapsed. Describe the exhibit anew before relying on this."
)


class FileHistory(Topic):
    def exhibit(self, exhibit: int, figures: Figures) -> list[Block]:
        *earlier, description = descriptions_of(self.case, exhibit) or [Description()]
        if not description.credentials:  # It could not be read.
            return []
        blocks = [heading("The file"), *([caution(_OUTDATED)] if description.outdated else [])]
        observed = (each for each in description.observed if each.key != "certificate")  # The facts say it in full.
        blocks += [paragraph(qualified(each.statement, "See page {}."), f"{each.title}.") for each in observed]
        blocks.append(facts([row for name, lines in _facts(description) for row in _rows(name, lines)]))
        for check in trust_checks(self.case, exhibit):
            blocks += [paragraph(f"{check.point.sentence} {check.credentials.meaning}"), facts(check.rows)]
        if earlier:
            blocks.append(paragraph(_earlier_words(earlier[-1], description), small=True))
        return blocks

    def reliability(self) -> list[Block]:
        return [heading("What happened to the file"), paragraph(RATES)]

    def methods(self) -> list[Block]:
        return [
            heading("What happened to the file"),
            paragraph(
                "A file's metadata is reported as recorded: anyone can write or remove it. Programs differ in how they "
                "order a file's parts and set its compression, so the file's structure is compared with that of files "
                "of known origin. This tells of the last program to write the "
                "file, not of earlier ones, and programs that share a library cannot be told apart. Recorded times "
                "conflict when they are further apart than any two time zones. Content Credentials are checked "
                "without a network and without a list of trusted signers. None of this is a finding, and none of it "
                "changes an exhibit's outcome."
            ),
        ]

    def glossary(self) -> Mapping[str, str]:
        return {
            "Metadata": "Notes that a camera or program stores in a file, such as the time. EXIF, XMP and IPTC are "
            "its usual forms.",
            "Content Credentials": "A digitally signed record in a file of who made it and how (the C2PA standard). "
            "The signature shows whether the file has changed since, not whether the scene was real.",
        }


def _facts(description: Description) -> Iterator[tuple[str, Sequence[str | Block]]]:
    if not description.outdated:
        origins = [f"{capitalised(each.words)}. {each.basis}" for each in description.origins]
        yield "How it is built", origins or ["Like no writer that Grainscope knows."]
    if description.name_suggests:
        yield "Its name", [qualified(f"It is {description.name_suggests}. Anyone can rename a file.")]
    yield "Recorded times", [f"{time} ({source})" for source, time in description.times]
    yield "It also carries", [capitalised(each) for each in description.carried]
    state = "" if description.credentials_state == CredentialState.NONE else f"{capitalised(description.credentials)}. "
    yield "Content Credentials", [qualified(state + description.credentials_meaning, "See page {}." * bool(state))]
    yield from ((name, text.splitlines()) for name, text in description.credential_facts)


def _rows(name: str, lines: Sequence[str | Block]) -> list[tuple[str, str | Block]]:
    more = [f"and {len(lines) - MAX_LINES:,} more"] if len(lines) > MAX_LINES else []
    return [("" if number else name, line) for number, line in enumerate([*lines[:MAX_LINES], *more])]


def _earlier_words(before: Description, now: Description) -> str:
    dropped = [each.title for each in before.observed if each.key not in now.keys]
    said = "it could not be read" if before.problem else "; ".join(f"“{title}”" for title in dropped)
    words = "The file was described anew after intake; the case keeps each description."
    return f"{words} The earlier one also said: {said}." if said else words
