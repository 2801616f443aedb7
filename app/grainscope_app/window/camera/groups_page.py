"""The case's exhibits sorted by likely sensor."""

from functools import partial

from PySide6.QtWidgets import QWidget

from grainscope.camera import CAVEAT
from grainscope_app.window.camera import casework
from grainscope_app.window.camera.desk import Desk
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row
from grainscope_app.window.widgets.table import Table


class GroupsPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.table = Table("Groups", ("Exhibit", "Group", "Why"), (270, 110))
        self.state = Label(wrap=True)
        self.run = button(
            "Group the exhibits", lambda: desk.run("Grouping", partial(casework.group, desk.case)), primary=True
        )
        caveat = Label(CAVEAT, "warning", wrap=True)
        self.setLayout(column(caveat, self.table, self.state, row(STRETCH, self.run), margin=MARGIN))

    def refresh(self) -> None:
        case = self._desk.case
        titles = {each.id: each.title for each in case.exhibits.all()}
        result = casework.recorded(case, casework.GROUP).get(None)
        members = result.facts["members"] if result else ()
        self.table.show_rows([(titles[exhibit], group, reason) for exhibit, group, reason in members])
        self.state.setText(result.statement if result else "Grouping needs no references: it compares the exhibits.")
        self.run.setEnabled(self._desk.can_write and len(titles) > 1)
