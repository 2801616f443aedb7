"""Takes the examiner from a line of "Still open" to the place where it is settled."""

from typing import TYPE_CHECKING

from grainscope.case import Case, ReviewState
from grainscope.case.examinations.contract import Scope
from grainscope.case.examinations.registry import reviewable
from grainscope.case.examinations.shadows import GEOMETRY
from grainscope.case.examinations.views import VIEW
from grainscope.case.review.second_review import Subject, review_state
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.shell.commands import Actions

if TYPE_CHECKING:
    from grainscope_app.window.shell.workspace import Workspace

_COMMANDS = {
    "examiner": ("details",),
    "no_sign_off": ("sign-off", "add-person"),
    "changed_since_sign_off": ("sign-off", "add-person"),
    "no_verdict": ("verdict",),
    "off_scale": ("verdict",),
    "unjudged_difference": ("compare",),
    "corrected": ("new-run",),
    "comparison_judgement": ("compare",),
    "camera_match": ("camera",),
    "camera_attribution": ("camera",),
}
"""By the key of what is open, or the kind of record that awaits review: the first that is on offer settles it."""


def settle(workspace: "Workspace", session: Session, actions: Actions, key: str, exhibit: int | None) -> None:
    if exhibit is not None:
        page = workspace.examine
        session.choose(exhibit)
        workspace.show_page("examine")
        subject = _awaiting(session.case, exhibit, ReviewState(key)) if key in tuple(ReviewState) else None
        key = subject.kind if subject else key
        page.tabs.setCurrentWidget(page.views if key == VIEW else page.findings)
        if subject and key == GEOMETRY:
            page.show_marks(subject.key)
    if offered := [actions[each] for each in _COMMANDS.get(key, ()) if actions[each].isEnabled()]:
        offered[0].trigger()


def _awaiting(case: Case, exhibit: int, state: ReviewState) -> Subject | None:
    opinions, own = case.reviews.opinions(exhibit), reviewable(Scope(case, [exhibit])).get(exhibit, ())
    due = (each.subject for each in own if each.expected or each.subject in opinions)
    return next((each for each in due if review_state(opinions.get(each, ())) is state), None)
