"""Writing what a walk has found into the case: exhibits with their provenance, and the containers that held them."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from weakref import WeakKeyDictionary

from grainscope.case.case import Case
from grainscope.case.exhibits.register import Exhibit
from grainscope.case.exhibits.sources import CONTAINER, PROVENANCE, Sources
from grainscope.case.storage.ledger import as_json, storable, utc
from grainscope.intake.found import Container, Found
from grainscope.intake.recognition import suffix_of


class Entrance:
    """One serves one intake."""

    def __init__(self, case: Case, received_from: str, reference: str = "", code_page: str = "") -> None:
        self._code_page = code_page
        self._case, self._received_from, self._reference = case, received_from, storable(reference)
        self._keys: WeakKeyDictionary[Container, str] = WeakKeyDictionary()
        self._earlier: set[str] | None = None
        self._met: set[int] = set()
        self._exhibits: WeakKeyDictionary[Found, int] = WeakKeyDictionary()

    def expect_many(self) -> None:
        """Note the hashes that the case has now, so that `known` need not ask it about each new file."""
        self._earlier = {row[0] for row in self._case.ledger.query("SELECT sha256 FROM exhibits")}

    def known(self, found: Found) -> Exhibit | None:
        """The exhibit with this source and these bytes. An archive can hold one name twice, so each answers once."""
        if self._earlier is not None and found.content.sha256 not in self._earlier:
            return None
        same = self._case.exhibits.taken_from(found.place.source, found.content.sha256, self._reference)
        exhibit = next((each for each in same if each.id not in self._met), None)
        if exhibit:
            self._met.add(exhibit.id)
            self._exhibits[found] = exhibit.id
        return exhibit

    def store(self, files: Sequence[Found]) -> list[str]:
        """The slow part, which comes before `enter` and outside any batch."""
        self._case.ledger.require_writable()
        contents = [(suffix_of(each.place.name), each.content) for each in files]
        return self._case.ledger.store.put_all("originals", contents) if files else []

    def enter(self, files: Sequence[Found], stored: Sequence[str], parent: int | None = None) -> list[Exhibit]:
        """`parent` is the exhibit that they were taken out of, if the walk did not find them."""
        ledger = self._case.ledger
        with ledger.batch():
            for container in dict.fromkeys(each.place.container for each in files if each.place.container):
                self.note(container)
            peers = ledger.query("SELECT count(*) FROM exhibits WHERE (reference != '') = ?", [bool(self._reference)])
            hashes = [each.content.sha256 for each in files]
            firsts = {each.sha256: (each.id, each.label) for each in reversed(self._case.exhibits.with_hashes(hashes))}
            entered = []
            for number, (found, name) in enumerate(zip(files, stored, strict=True), peers[0][0] + 1):
                label = f"{'R' if self._reference else 'E'}{number}"
                entered.append(self._enter(found, name, label, firsts.get(found.content.sha256), parent))
                firsts.setdefault(found.content.sha256, (entered[-1], label))
            return self._case.exhibits.with_ids(entered)

    def key(self, container: Container) -> str:
        """The same at every intake of the same file. It may wait for a hash, so call it first outside any batch."""
        if container not in self._keys:
            place = container.place
            outer = self.key(place.container) if place.container else self._code_page
            key = key_of(outer, place.source, container.size, place.modified)
            if (earlier := Sources(self._case.ledger).container(key)) and earlier.sha256:
                key = key if earlier.sha256 == container.sha256(True) else key_of(key, container.sha256(True))
            self._keys[container] = key
        return self._keys[container]

    def note(self, container: Container) -> str:
        """Put a container and those around it on record, unless they are; and again once its hash is known."""
        place, key, sha256 = container.place, self.key(container), container.sha256(False)
        earlier = Sources(self._case.ledger).container(key)
        if earlier is None or (sha256 and not earlier.sha256):
            facts = {
                "source": place.source,
                "path": place.path,
                "format": container.format,
                "size": container.size,
                "sha256": sha256,
                "outer": self.note(place.container) if place.container else "",
                "received_from": self._received_from,
                "code_page": self._code_page,
            }
            summary = f"Container {'hashed' if earlier else 'opened'}: {place.name}"
            self._case.ledger.revise(CONTAINER, key, facts, summary)
        return key

    def _enter(self, found: Found, stored: str, label: str, first: tuple[int, str] | None, parent: int | None) -> int:
        """`first` is the id and label of the first exhibit with the same bytes."""
        ledger, place = self._case.ledger, found.place
        container = self.key(place.container) if place.container else ""
        values = {
            "label": label,
            "reference": self._reference,
            "name": place.name,
            "sha256": found.content.sha256,
            "size": found.content.size,
            "original_file": stored,
            "source": place.source,
            "modified": _file_time(place.modified),
            "accessed": _file_time(place.accessed),
            "created": _file_time(place.created),
            "received_from": self._received_from,
            "duplicate_of": first[0] if first else None,
        }
        summary = f"{label} taken in: {place.name}" + (f", a duplicate of {first[1]}" if first else "")
        exhibit = self._exhibits[found] = ledger.append("exhibits", values, "exhibit", summary, "intake")
        self._met.add(exhibit)
        if place.path != place.name:
            parent = self._exhibits[found.parent] if found.parent else parent
            facts = {"path": place.path, "container": container, "member": place.member, "parent": parent}
            body = _stated({**facts, "facts": dict(place.facts)})
            row = {"exhibit": exhibit, "kind": PROVENANCE, "key": str(exhibit), "body": as_json(body)}
            ledger.append("revisions", {**row, "attached_file": None}, PROVENANCE, f"Provenance of {label} recorded")
        return exhibit


def key_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _stated(facts: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in facts.items() if value}


def _file_time(seconds: float | None) -> str:
    """Empty if the file system keeps none, or holds nonsense, as those of recovered files can."""
    try:
        return "" if seconds is None else utc(datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds))
    except (OverflowError, ValueError):
        return ""
