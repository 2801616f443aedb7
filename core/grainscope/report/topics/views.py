"""The views that the examiner bookmarked."""

from collections.abc import Collection
from functools import cached_property, partial

from grainscope import views
from grainscope.case import Subject
from grainscope.case.examinations.views import VIEW, Bookmark, bookmarks
from grainscope.report.blocks import Block, heading, opinion, paragraph
from grainscope.report.figures import Figures
from grainscope.report.topics import Topic
from grainscope.report.view_figure import draw_view

_METHOD = (
    "A view shows the same pixels or bytes in another way, within limits that are the same for every photo. It decides "
    "nothing, and has no threshold and no error rate: what it means is the examiner's opinion."
)


class ViewsTopic(Topic):
    @cached_property
    def _printed(self) -> dict[int, dict[int, Bookmark]]:
        """By exhibit and number. They are numbered as in the window, with those that are not printed."""
        found: dict[int, dict[int, Bookmark]] = {}
        for each in bookmarks(self.case):
            own = found.setdefault(each.exhibit, {})
            own[len(own) + 1] = each
        chosen = {exhibit: {at: each for at, each in own.items() if each.in_report} for exhibit, own in found.items()}
        return {exhibit: own for exhibit, own in chosen.items() if own}

    def annotated(self) -> Collection[int]:
        return self._printed.keys()

    def exhibit(self, exhibit: int, figures: Figures) -> list[Block]:
        blocks, gps = [], self.choices.gps
        for number, each in self._printed.get(exhibit, {}).items():
            drawn = figures.draw((VIEW, each.key, gps), partial(draw_view, each, gps), exhibit)
            blocks += [heading(f"View {number}: {each.title}"), *(drawn or [paragraph(f"{each.settings}.")])]
            blocks += self._said(each)
        return blocks

    def whole_case(self, in_full: Collection[int]) -> list[Block]:
        blocks = []
        for exhibit in sorted(self._printed.keys() - set(in_full)):
            for number, each in self._printed[exhibit].items():
                title = f"{self.case.exhibits.get(exhibit).label}, view {number}: {each.title}"
                blocks += [heading(title), paragraph(f"{each.settings}."), *self._said(each)]
        return blocks

    def methods(self) -> list[Block]:
        used = {each.view for own in self._printed.values() for each in own.values()}
        cautions = [paragraph(view.caution, f"{view.title}.") for key, view in views.VIEWS.items() if key in used]
        return [heading("Views"), paragraph(_METHOD), *cautions] if used else []

    def _said(self, bookmark: Bookmark) -> list[Block]:
        names, subject = self.known.names, Subject(bookmark.exhibit, VIEW, bookmark.key)
        by = names.signed(bookmark.who, bookmark.time)
        comment = [opinion("The examiner's comment", bookmark.text, by)] if bookmark.text else []
        return comment + names.second_opinions(self.known.second_opinions.get(subject, ()), "the view")
