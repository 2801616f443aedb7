"""Views that the examiner bookmarked. They answer no question; the report prints them, and replay makes them again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from grainscope import views
from grainscope.case.case import Case
from grainscope.case.errors import CaseError
from grainscope.case.examinations.contract import Examination
from grainscope.case.review.people import Role
from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.records import Record
from grainscope.photo import Photo
from grainscope.runtime.version import versions
from grainscope.runtime.work import Progress, unwatched
from grainscope.views.contract import Value
from grainscope.views.selection import Box
from grainscope.views.sheet import Sheet


@dataclass(frozen=True)
class Bookmark:
    exhibit: int
    view: str
    box: Box | None = None
    options: Mapping[str, Value] = field(default_factory=dict)
    text: str = ""
    in_report: bool = True
    removed: bool = False
    key: str = ""
    """The same for all its revisions; set by the case, like `time` and `who`."""
    time: str = ""
    who: str = ""

    @property
    def title(self) -> str:
        return views.view(self.view).title

    @property
    def settings(self) -> str:
        """What it is of, and each option, in words."""
        view = views.view(self.view)
        part = "{2:,} × {3:,} pixels from x {0:,}, y {1:,}".format(*self.box) if self.box else "The whole photo"
        chosen = [f"{each.title.lower()}: {value}" for each in view.options if (value := self.options.get(each.key))]
        return "; ".join([part if view.of_pixels else "The file", *chosen])

    def sheet(self, photo: Photo, progress: Progress = unwatched) -> Sheet:
        return views.view(self.view).of(photo, self.box, progress, **self.options)


class Views(Examination):
    key = "views"


def bookmarks(case: Case, exhibit: int | None = None) -> list[Bookmark]:
    """As they now stand, oldest first."""
    return [each for each in map(_bookmark, case.records.all(VIEW, exhibit)) if not each.removed]


def save_bookmark(case: Case, bookmark: Bookmark, progress: Progress = unwatched) -> Bookmark:
    """Keep a new bookmark, for which the view is made; or revise the comment and state of one that has a key."""
    case.people.require(Role.EXAMINER)
    exhibit = case.exhibits.get(bookmark.exhibit)
    if earlier := case.records.get(VIEW, bookmark.key):
        facts, change = earlier.facts, "removed" if bookmark.removed else "revised"
    else:
        view = views.view(bookmark.view)
        options, box = view.settings(bookmark.options), bookmark.box if view.of_pixels else None
        if case.exhibits.is_video(exhibit.id):
            raise CaseError(f"{exhibit.title} is a video. Make an exhibit of a frame, and view that.")
        if not (sheet := bookmark.sheet(case.exhibits.photo(exhibit.id), progress)).panels:
            raise CaseError(sheet.words)
        facts = {"view": view.key, "box": box, "options": options, "digest": sheet.digest(), "versions": versions()}
        change = "bookmarked"
    facts = facts | {name: getattr(bookmark, name) for name in ("text", "in_report", "removed")}
    summary = f"View “{bookmark.title}” of {exhibit.label} {change}"
    return _bookmark(case.records.add(VIEW, facts, summary, exhibit=exhibit.id, key=bookmark.key or None))


def replay_bookmark(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    bookmark = _bookmark(record)
    if not bookmark.sheet(case.exhibits.photo(bookmark.exhibit), progress).matches(record.facts["digest"]):
        yield f"The view “{bookmark.title}” does not come out as it did when it was bookmarked."


def _bookmark(record: Record) -> Bookmark:
    facts = record.facts
    shown = facts["view"], facts["box"] and tuple(facts["box"]), facts["options"]
    said = facts["text"], facts["in_report"], facts["removed"]
    return Bookmark(record.exhibit or 0, *shown, *said, record.key, record.time, record.who)


VIEW = declare("view", RecordKind("a bookmarked view", replay=replay_bookmark, disputable=True))
