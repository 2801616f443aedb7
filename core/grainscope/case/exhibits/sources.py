"""Where each exhibit came from, and what was offered and left out."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.ledger import Ledger, from_json
from grainscope.intake.left_out import LeftOut, Reason

PROVENANCE = declare("provenance", RecordKind("the provenance", automatic=True))
CONTAINER = declare("container", RecordKind("a container", automatic=True))
LEFT_OUT = declare("left_out", RecordKind("the files left out", automatic=True))
INTAKE = declare("intake", RecordKind("an intake", automatic=True))

FACTS = {
    "taken_as": ("Taken out as", "{}"),
    "frame": ("Frame", "number {}, counting from 1"),
    "frame_among": ("Counted among", "{}"),
    "video_remarks": ("About the video", "{}"),
    "seconds": ("Time in the video", "{} s after its first frame"),
    "damaged": ("Damage", "{}"),
    "carved_at": ("Carved", "found whole at byte {}, with no name or date of its own"),
    "decoded": ("Decoded", "from {}"),
    "replaced": ("Replaced", "revision {} of the PDF has it; a later one replaced or removed it"),
    "inverted": ("Colours", "inverted, as {} shows them; a viewer shows the file alone as a negative"),
    "subject": ("Subject of the mail", "{}"),
    "sender": ("Sender, as the mail states", "{}"),
    "sent": ("Sent, as the mail states", "{}"),
    "local_time": ("File modified", "{}, as the archive states, in a time zone that it does not record"),
    "code_page": ("Name read as", "{}; the archive does not say which code page it uses"),
    "name_bytes": ("Bytes of the name", "{}"),
}
"""For each key of a member's facts, its heading and its wording."""


@dataclass(frozen=True, slots=True)
class StoredContainer:
    """A container that gave exhibits. Its own bytes are not in the case."""

    key: str
    source: str
    path: str
    format: str
    size: int
    sha256: str
    """Empty if the intake was cut short before the whole file was hashed."""
    outer: str
    """The key of the container that it lay in, if any."""
    received_from: str
    code_page: str
    """In which names that are not Unicode were read."""

    @property
    def hash_words(self) -> str:
        return self.sha256 or "not hashed: the intake was cut short"


@dataclass(frozen=True)
class Provenance:
    path: str
    """From the file or folder that was added."""
    containers: tuple[StoredContainer, ...] = ()
    """Outermost first."""
    member: str = ""
    """Its path inside the last of them."""
    parent: int | None = None
    """The exhibit that it was taken out of."""
    facts: Mapping[str, str] = field(default_factory=dict)

    @property
    def rebuilt(self) -> str:
        """What its file was made from; empty if it has the very bytes that its container or parent holds."""
        return self.facts.get("rebuilt", "")


@dataclass(frozen=True)
class Request:
    """What an intake was asked to take."""

    sources: tuple[Path, ...]
    received_from: str
    code_page: str

    @property
    def warning(self) -> str:
        more = f" and {len(self.sources) - 1:,} more" if self.sources[1:] else ""
        return f"The intake of {self.sources[0]}{more} has not finished, so some files may be on no record yet."


class Sources:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def paths(self, exhibits: Sequence[int] | None = None) -> dict[int, str]:
        """Each exhibit's path from the file or folder that was added, ending in its name."""
        where = "" if exhibits is None else "WHERE id IN (SELECT value FROM json_each(:exhibits))"
        rows = self._ledger.query(
            f"""SELECT id, coalesce((SELECT json_extract(body, '$.path') FROM revisions
                WHERE kind = '{PROVENANCE}' AND exhibit = exhibits.id AND json_valid(body)), name)
            FROM exhibits {where}""",
            {"exhibits": json.dumps(exhibits and list(exhibits))},
        )
        return dict(map(tuple, rows))

    def parents(self) -> dict[int, int]:
        """For each frame, clip or carried picture, the exhibit that it was taken out of."""
        sql = """SELECT exhibit, json_extract(body, '$.parent') AS parent FROM revisions
            WHERE kind = ? AND json_valid(body) AND parent IS NOT NULL"""
        return dict(map(tuple, self._ledger.query(sql, [PROVENANCE])))

    def provenance(self, exhibit: int) -> Provenance:
        if not (body := self._ledger.latest(PROVENANCE, str(exhibit))):
            return Provenance(self.paths([exhibit]).get(exhibit, ""))
        chain = self.chain(body.get("container", ""))
        return Provenance(body["path"], chain, body.get("member", ""), body.get("parent"), body.get("facts", {}))

    def provenance_rows(self, exhibit: int) -> list[tuple[str, str]]:
        """Names and values for the examiner, without any path above the file or folder that was added."""
        found, rows = self.provenance(exhibit), []
        for container in found.containers:
            rows += [(f"Inside ({container.format})", container.path), ("Its SHA-256", container.hash_words)]
        if found.member:
            rows.append(("Path inside", found.member))
        for label, name, sha256 in self._ledger.query(
            "SELECT label, name, sha256 FROM exhibits WHERE id = ?", [found.parent]
        ):
            rows += [("Taken out of", f"{label} ({name})"), ("Its SHA-256", sha256)]
        if rows:
            rebuilt = f"rebuilt as PNG, with no further loss, from {found.rebuilt}; the hash is that of the PNG"
            rows.append(("Bytes", rebuilt if found.rebuilt else "exactly as they lie there"))
        facts = found.facts
        return rows + [(name, words.format(facts[key])) for key, (name, words) in FACTS.items() if key in facts]

    def container(self, key: str) -> StoredContainer | None:
        return _container(key, body) if (body := self._ledger.latest(CONTAINER, key)) else None

    def chain(self, key: str) -> tuple[StoredContainer, ...]:
        """A container and those around it, outermost first."""
        containers: dict[str, StoredContainer] = {}
        while key and key not in containers and (container := self.container(key)):
            containers[key], key = container, container.outer
        return tuple(reversed(containers.values()))

    def containers(self) -> list[StoredContainer]:
        return [_container(row["key"], from_json(row["body"])) for row in self._ledger.in_force(CONTAINER)]

    def members(self) -> dict[int, str]:
        """For each exhibit that came straight out of a container, that container's key."""
        sql = """SELECT exhibit, json_extract(body, '$.container') AS container FROM revisions
            WHERE kind = ? AND json_valid(body) AND container IS NOT NULL ORDER BY id"""
        return dict(map(tuple, self._ledger.query(sql, [PROVENANCE])))

    def left_out(self) -> list[LeftOut]:
        """In the order in which they were met. One that could be read at a later attempt is no longer among them."""
        files: list[LeftOut] = []
        for (body,) in self._ledger.query("SELECT body FROM revisions WHERE kind = ? ORDER BY id", [LEFT_OUT]):
            record = from_json(body)
            if cleared := set(record["cleared"]):
                files = [each for each in files if not (each.source in cleared and each.reason.may_hide_pictures)]
            files += [LeftOut(source, path, Reason(reason), *rest) for source, path, reason, *rest in record["files"]]
        return files

    def left_out_count(self) -> int:
        sql = "SELECT body FROM revisions WHERE id = (SELECT max(id) FROM revisions WHERE kind = ?)"
        rows = self._ledger.query(sql, [LEFT_OUT])
        return int(from_json(rows[0]["body"])["total"]) if rows else 0

    def unfinished(self) -> list[Request]:
        """The intakes that are running, or were cancelled or killed: some of what was offered is on no record yet."""
        bodies = [from_json(row["body"]) for row in self._ledger.in_force(INTAKE)]
        return [
            Request(tuple(map(Path, body["sources"])), body["received_from"], body["code_page"])
            for body in bodies
            if not body["finished"]
        ]


def _container(key: str, body: dict[str, Any]) -> StoredContainer:
    return StoredContainer(key, **body)
