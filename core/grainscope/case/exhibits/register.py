"""The photos of a case, with their intake, custody and review."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from uuid import uuid4

from grainscope.case.errors import CaseError
from grainscope.case.exhibits.descriptions import Described, Description, describe, other_hashes
from grainscope.case.exhibits.sources import PROVENANCE
from grainscope.case.storage.kinds import Bearing, RecordKind, declare
from grainscope.case.storage.ledger import Ledger, from_json, only, storable
from grainscope.photo import Photo, UnreadablePhoto, decode_photo
from grainscope.video.formats import HEAD_BYTES, video_format

REVIEW = declare("review", RecordKind("the review status", Bearing.HOUSEKEEPING))
CUSTODY = declare("custody", RecordKind("a custody entry", Bearing.HOUSEKEEPING))
IS_A_VIDEO = "It is a video. Its timeline is examined, and the tests read only frames that are made exhibits."


class Review(StrEnum):
    UNREVIEWED = "unreviewed"
    FLAGGED = "flagged"
    REVIEWED = "reviewed"

    @property
    def words(self) -> str:
        return "not reviewed" if self is Review.UNREVIEWED else self.value


@dataclass(frozen=True)
class Exhibit:
    """A file as it was taken in. Times are UTC; one that the file system does not keep is empty."""

    id: int
    time: str
    who: str
    label: str
    """E1, E2...; R1, R2... for reference photos."""
    reference: str
    """The camera of a reference photo; empty for an exhibit."""
    name: str
    sha256: str
    size: int
    original_file: str
    source: str
    """The whole path at intake, through any containers: `/evidence/phone.zip/DCIM/1.jpg`."""
    modified: str
    accessed: str
    created: str
    received_from: str
    duplicate_of: int | None
    """The first exhibit with the same bytes."""

    @property
    def title(self) -> str:
        return f"{self.label} ({self.name})"


@dataclass(frozen=True)
class Custody:
    """One hand-over, as the examiner states it."""

    when: str
    released_by: str
    received_by: str
    purpose: str = ""
    exhibit: int | None = None
    """None for the whole case."""
    time: str = ""
    """When it was entered; set by the case, like `who`."""
    who: str = ""


class Exhibits:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def all(self) -> list[Exhibit]:
        return self._select("reference = ''")

    def references(self, camera: str | None = None) -> list[Exhibit]:
        return self._select("reference != ''") if camera is None else self._select("reference = ?", storable(camera))

    def get(self, exhibit: int) -> Exhibit:
        if found := self._select("id = ?", exhibit):
            return found[0]
        raise CaseError(f"The case has no exhibit with the id {exhibit}.")

    def labels(self) -> dict[int, str]:
        """Of every exhibit but the reference photos, in the order of intake."""
        return dict(map(tuple, self._ledger.query("SELECT id, label FROM exhibits WHERE reference = '' ORDER BY id")))

    def duplicates(self, exhibits: Sequence[int] | None = None) -> Iterator[tuple[int, int | None, list[int]]]:
        """Each of these that shares its bytes with another, with the first such exhibit or else the later ones."""
        sql = f"""SELECT id, duplicate_of, CASE WHEN duplicate_of IS NULL THEN (SELECT group_concat(later.id)
            FROM exhibits AS later WHERE later.sha256 = exhibits.sha256 AND later.duplicate_of = exhibits.id
            AND later.reference = '') END AS copies
            FROM exhibits WHERE {only("id", exhibits)} AND (duplicate_of IS NOT NULL OR copies IS NOT NULL)"""
        for exhibit, first, copies in self._ledger.query(sql):
            yield exhibit, first, sorted(map(int, copies.split(","))) if copies else []

    def with_hash(self, sha256: str) -> list[Exhibit]:
        return self._select("sha256 = ?", sha256)

    def with_hashes(self, hashes: Sequence[str]) -> list[Exhibit]:
        return self._select("sha256 IN (SELECT value FROM json_each(?))", json.dumps(hashes))

    def with_ids(self, exhibits: Sequence[int]) -> list[Exhibit]:
        return self._select("id IN (SELECT value FROM json_each(?))", json.dumps(exhibits))

    def taken_from(self, source: str, sha256: str, reference: str = "") -> list[Exhibit]:
        return self._select("sha256 = ? AND source = ? AND reference = ?", sha256, storable(source), reference)

    def named(self, name: str) -> list[Exhibit]:
        """The exhibits with this label (`E3` or `3`), else this file name, else this hash."""
        name = storable(name)
        for column, value in (
            ("label", name.upper()),
            ("name", name),
            ("label", f"E{name}"),
            ("sha256", name.lower()),
        ):
            if found := self._select(f"reference = '' AND {column} = ?", value):
                return found
        return []

    def path(self, exhibit: int) -> Path:
        return self._ledger.store.path(self.get(exhibit).original_file)

    def data(self, exhibit: int) -> bytes:
        """The original. Raises `Altered` unless it still has its hash of intake."""
        found = self.get(exhibit)
        return self._ledger.store.read(found.original_file, f"The original of {found.title}")

    def check(self, exhibit: int) -> str:
        """The original's SHA-256, measured now. Raises `Altered` unless it is that of intake."""
        found = self.get(exhibit)
        return self._ledger.store.check(found.original_file, f"The original of {found.title}")

    def photo(self, exhibit: int) -> Photo:
        """The original, checked and decoded. Raises `Altered` or `UnreadablePhoto`."""
        if self.is_video(exhibit):
            raise UnreadablePhoto(IS_A_VIDEO)
        return decode_photo(self.data(exhibit), self.is_inverted(exhibit))

    def is_inverted(self, exhibit: int) -> bool:
        """Whether the PDF that it came from shows it as the negative of what the file is by itself."""
        return "inverted" in self._ledger.latest(PROVENANCE, str(exhibit)).get("facts", ())

    def is_video(self, exhibit: int) -> bool:
        found = self.get(exhibit)
        with self._ledger.store.opened(found.original_file, f"The original of {found.title}") as file:
            return bool(video_format(file.read(HEAD_BYTES)))

    def description(self, exhibit: int) -> Description | None:
        """None until the file has been decoded once."""
        rows = self._ledger.query("SELECT body FROM descriptions WHERE exhibit = ? ORDER BY id DESC LIMIT 1", [exhibit])
        return Description.from_json(from_json(rows[0]["body"])) if rows else None

    def descriptions(self, exhibits: Sequence[int] | None = None, up_to: int | None = None) -> dict[int, Description]:
        """Those in force, of the exhibits that have one; or those that were when `last_description` gave `up_to`."""
        sql = f"""SELECT exhibit, body, max(id) FROM descriptions
            WHERE {only("exhibit", exhibits)} AND id <= coalesce(?, id) GROUP BY exhibit"""
        return {row[0]: Description.from_json(from_json(row[1])) for row in self._ledger.query(sql, [up_to])}

    def pixel_count(self, exhibit: int) -> int:
        """As its description records it, so no original is read; 0 if it has none."""
        described = self.description(exhibit)
        return described.width * described.height if described else 0

    def last_description(self) -> int:
        return int(self._ledger.query("SELECT coalesce(max(id), 0) FROM descriptions")[0][0])

    def hashes(self) -> dict[int, tuple[str, str, str]]:
        """Each exhibit's MD5, SHA-1 and SHA-256. Only those that an earlier release described are read for them."""
        described = self.descriptions()
        return {
            each.id: (own.md5, own.sha1, each.sha256)
            if (own := described.get(each.id)) and own.md5
            else self.measure_hashes(each.id)
            for each in self.all()
        }

    def measure_hashes(self, exhibit: int) -> tuple[str, str, str]:
        """The same three, from the original. Raises `Altered` if that has changed."""
        found = self.get(exhibit)
        with self._ledger.store.opened(found.original_file, f"The original of {found.title}") as file:
            return *other_hashes(file), self.check(exhibit)

    def describe(self, exhibit: int, photo: Photo | UnreadablePhoto | None = None) -> None:
        """Keep the description and thumbnail, unless the exhibit has them. Without `photo`, its file is read."""
        before = self.description(exhibit)
        if before is None or before.problem or before.outdated:
            found = self.get(exhibit)
            if described := describe(
                found.name, found.modified, photo or self.path(exhibit), self.is_inverted(exhibit)
            ):
                self.keep_descriptions([(found, described)])

    def keep_descriptions(self, descriptions: Sequence[tuple[Exhibit, Described]]) -> None:
        """One that says a file cannot be read gives way to any other, as does one by an earlier reader."""
        self._ledger.require_writable()
        pictures = [(".jpg", each.thumbnail) for _, each in descriptions if each.thumbnail]
        files = iter(self._ledger.store.put_all("thumbnails", pictures) if pictures else ())
        with self._ledger.batch():
            sql = "SELECT exhibit FROM descriptions WHERE exhibit IN (SELECT value FROM json_each(?))"
            described = {row[0] for row in self._ledger.query(sql, [json.dumps([each.id for each, _ in descriptions])])}
            for exhibit, (new, thumbnail) in descriptions:
                file = next(files) if thumbnail else None
                before = self.description(exhibit.id) if exhibit.id in described else None
                if before is None or (before.problem and before != new) or (before.outdated and not new.problem):
                    values = {
                        "exhibit": exhibit.id,
                        "thumbnail_file": file,
                        "body": json.dumps(new, default=vars, ensure_ascii=False),
                    }
                    read = f"read as {new.format}, {new.width} × {new.height}"
                    summary = f"{exhibit.label} {f'could not be read. {new.problem}' if new.problem else read}"
                    self._ledger.append("descriptions", values, "description", summary)

    def review(self, exhibit: int) -> tuple[Review, tuple[str, ...]]:
        """Its review status and tags."""
        body = self._ledger.latest(REVIEW, str(exhibit))
        return Review(body.get("status", Review.UNREVIEWED)), tuple(body.get("tags", ()))

    def set_review(self, exhibit: int, status: Review | None = None, tags: Iterable[str] | None = None) -> None:
        with self._ledger.lock:
            before = self.review(exhibit)
            status = before[0] if status is None else Review(status)
            tags = before[1] if tags is None else tuple(dict.fromkeys(filter(None, map(str.strip, tags))))
            if (status, tags) != before:
                change = "tags changed" if status is before[0] else f"marked as {status.words}"
                summary = f"{self.get(exhibit).label} {change}"
                self._ledger.revise(REVIEW, str(exhibit), {"status": status, "tags": tags}, summary, exhibit)

    def custody(self, exhibit: int | None = None) -> list[Custody]:
        """The hand-overs of one exhibit together with those of the whole case; or, given None, all."""
        return [
            Custody(**from_json(row["body"]), exhibit=row["exhibit"], time=row["time"], who=row["who"])
            for row in self._ledger.in_force(CUSTODY)
            if exhibit is None or row["exhibit"] in (exhibit, None)
        ]

    def add_custody(self, exhibit: int | None, custody: Custody) -> None:
        body = {name: getattr(custody, name).strip() for name in ("when", "released_by", "received_by", "purpose")}
        if not (body["when"] and body["released_by"] and body["received_by"]):
            raise CaseError("A custody entry needs a time, who released the item and who received it.")
        subject = "The case" if exhibit is None else self.get(exhibit).label
        summary = f"{subject} passed from {body['released_by']} to {body['received_by']}"
        self._ledger.revise(CUSTODY, uuid4().hex, body, summary, exhibit)

    def _select(self, where: str, *parameters: object) -> list[Exhibit]:
        rows = self._ledger.query(f"SELECT * FROM exhibits WHERE {where} ORDER BY id", parameters)
        return [Exhibit(*row) for row in rows]
