"""The case's exhibits sorted by likely sensor."""

from functools import partial

from PySide6.QtWidgets import QWidget

from grainscope.camera import CAVEAT
from grainscope.case.cameras import groups
from grainscope_app.window.camera.controller import CameraController
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row
from grainscope_app.window.widgets.table import Table


class GroupsPage(QWidget):
    def __init__(self, controller: CameraController) -> None:
        super().__init__()
        self._controller = controller
        self.table = Table("Groups", ("Exhibit", "Group", "Why"), (270, 110))
        self.state = Label(wrap=True)
        self.run = button(
            "Group the exhibits",
            lambda: controller.run("Grouping", partial(groups.group, controller.case)),
            primary=True,
        )
        caveat = Label(CAVEAT, "warning", wrap=True)
        self.setLayout(column(caveat, self.table, self.state, row(STRETCH, self.run), margin=MARGIN))

    def refresh(self) -> None:
        case = self._controller.case
        titles = case.cameras.candidates()
        result = groups.latest_grouping(case)
        members = result.members if result else ()
        self.table.show_rows([(titles[exhibit], group, reason) for exhibit, group, reason in members])
        self.state.setText(result.statement if result else "Grouping needs no references: it compares the exhibits.")
        self.run.setEnabled(self._controller.can_write and len(titles) > 1)
