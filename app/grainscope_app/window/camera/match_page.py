"""Which exhibits carry the chosen camera's fingerprint."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from grainscope.camera import CAVEAT
from grainscope.case import Comparison
from grainscope_app.window.camera import casework
from grainscope_app.window.camera.desk import Desk
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row
from grainscope_app.window.widgets.table import Table


class MatchPage(QWidget):
    layer_ready = Signal(object, object)

    def __init__(self, desk: Desk, exhibit: int | None) -> None:
        super().__init__()
        self._desk = desk
        self._exhibits = desk.case.exhibits.all()
        self._results: dict[int | None, Comparison] = {}
        self.table = Table("Matches", ("Exhibit", "Result", "PCE", "Why"), (270, 110, 70))
        self.detail = Label(wrap=True, selectable=True)
        self.show_layer = button("Show where it is missing", self._show_layer, "eye")
        self.match_chosen = button("Match selected", lambda: self._match(self._chosen()))
        self.match_rest = button("Match all", lambda: self._match(self._unmatched()), primary=True)
        buttons = row(self.show_layer, STRETCH, self.match_chosen, self.match_rest)
        self.setLayout(column(Label(CAVEAT, "warning", wrap=True), self.table, self.detail, buttons, margin=MARGIN))
        self.table.chosen_changed.connect(self._follow_choice)
        self.refresh()
        self.table.selectRow(next((at for at, each in enumerate(self._exhibits) if each.id == exhibit), 0))

    def refresh(self) -> None:
        case, fingerprint = self._desk.case, self._desk.fingerprint
        self._exhibits = case.exhibits.all()
        self._results = casework.recorded(case, casework.MATCH, fingerprint=fingerprint.key) if fingerprint else {}
        self.table.show_rows([(each.title, *_cells(self._results.get(each.id))) for each in self._exhibits])
        self._follow_choice()

    def _chosen(self) -> list[int]:
        return [self._exhibits[at].id for at in self.table.chosen()]

    def _unmatched(self) -> list[int]:
        return [each.id for each in self._exhibits if each.id not in self._results]

    def _result(self) -> Comparison | None:
        chosen = self._chosen()
        return self._results.get(chosen[0]) if len(chosen) == 1 else None

    def _follow_choice(self) -> None:
        result, ready = self._result(), self._desk.fingerprint is not None
        mapped = result is not None and "layer" in result.facts
        if result:
            weak = result.facts["result"] == "match" and not mapped
            self.detail.setText(result.statement + (" It is too weak to map where it is missing." if weak else ""))
        else:
            self.detail.setText("" if ready else "Make or import a fingerprint first.")
        self.show_layer.setEnabled(mapped and not self._desk.worker.busy)
        self.match_chosen.setEnabled(ready and self._desk.can_write and not self._results.keys() >= {*self._chosen()})
        self.match_rest.setEnabled(ready and self._desk.can_write and bool(self._unmatched()))

    def _match(self, exhibits: list[int]) -> None:
        if fingerprint := self._desk.fingerprint:
            wanted = [each for each in exhibits if each not in self._results]
            self._desk.run("Matching", partial(casework.match, self._desk.case, fingerprint, wanted))

    def _show_layer(self) -> None:
        if (result := self._result()) and result.exhibit is not None:
            case = self._desk.case
            sha256 = case.exhibits.get(result.exhibit).sha256
            self._desk.run(
                "Loading the layer",
                lambda _: case.cameras.layer(result),
                lambda layer: self.layer_ready.emit(sha256, layer),
            )


def _cells(result: Comparison | None) -> tuple[str, str, str]:
    if result is None:
        return "", "", ""
    pce = result.facts["pce"]
    return result.facts["result"].capitalize(), "" if pce is None else f"{round(pce):,}", result.statement
