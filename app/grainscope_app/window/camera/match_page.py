"""Which exhibits carry the chosen camera's fingerprint."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from grainscope.camera import CAVEAT
from grainscope.case.cameras import fingerprints
from grainscope.case.cameras.register import StoredMatch
from grainscope.runtime.text import capitalised
from grainscope_app.window.camera.controller import CameraController
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row
from grainscope_app.window.widgets.table import Table


class MatchPage(QWidget):
    layer_ready = Signal(object, object)

    def __init__(self, controller: CameraController, exhibit: int | None) -> None:
        super().__init__()
        self._controller = controller
        self._exhibits = list(controller.exhibits)
        self._results: dict[int, StoredMatch] = {}
        self.table = Table("Matches", ("Exhibit", "Result", "Strength (PCE)", "Why"), (270, 110, 120))
        self.detail = Label(wrap=True, selectable=True)
        self.show_layer = button("Show where it is missing", self._show_layer, "eye")
        self.match_chosen = button("Match selected", lambda: self._match(self._chosen()))
        self.match_rest = button("Match all", lambda: self._match(self._unmatched()), primary=True)
        buttons = row(self.show_layer, STRETCH, self.match_chosen, self.match_rest)
        self.setLayout(column(Label(CAVEAT, "warning", wrap=True), self.table, self.detail, buttons, margin=MARGIN))
        self.table.chosen_changed.connect(self._follow_choice)
        self._first = self._exhibits.index(exhibit) if exhibit in controller.exhibits else 0

    def refresh(self) -> None:
        case, fingerprint = self._controller.case, self._controller.fingerprint
        self._results = case.cameras.matches_with(fingerprint) if fingerprint else {}
        titles, first_time = self._controller.exhibits.items(), not self.table.rows
        self._exhibits = list(self._controller.exhibits)
        self.table.show_rows([(title, *_cells(self._results.get(each))) for each, title in titles])
        if first_time:
            self.table.selectRow(self._first)
        self._follow_choice()

    def _chosen(self) -> list[int]:
        return [self._exhibits[at] for at in self.table.chosen()]

    def _unmatched(self) -> list[int]:
        """With no result, or with one by a method that has since been corrected."""
        return [each for each in self._exhibits if each not in self._results or self._results[each].corrected]

    def _result(self) -> StoredMatch | None:
        chosen = self._chosen()
        return self._results.get(chosen[0]) if len(chosen) == 1 else None

    def _follow_choice(self) -> None:
        result, ready = self._result(), self._controller.fingerprint is not None
        mapped = result is not None and result.layer is not None
        if result:
            weak = " It is too weak to map where it is missing." if result.matched and not mapped else ""
            self.detail.setText(f"{capitalised(result.words)}. {result.reason}{weak}")
        else:
            self.detail.setText("" if ready else "Make or import a fingerprint first.")
        self.show_layer.setEnabled(mapped and not self._controller.worker.busy)
        self.match_chosen.setEnabled(
            ready and self._controller.can_write and bool({*self._unmatched()} & {*self._chosen()})
        )
        self.match_rest.setEnabled(ready and self._controller.can_write and bool(self._unmatched()))

    def _match(self, exhibits: list[int]) -> None:
        if fingerprint := self._controller.fingerprint:
            self._controller.run("Matching", partial(fingerprints.match, self._controller.case, fingerprint, exhibits))

    def _show_layer(self) -> None:
        if result := self._result():
            case = self._controller.case
            sha256 = case.exhibits.get(result.exhibit).sha256
            self._controller.run(
                "Loading the layer",
                lambda _: case.cameras.layer(result),
                lambda layer: self.layer_ready.emit(sha256, layer),
            )


def _cells(result: StoredMatch | None) -> tuple[str, str, str]:
    if result is None:
        return "", "", ""
    words, why = capitalised(result.words), result.reason
    return (
        ("Run again" if result.corrected else words),
        "" if result.pce is None else f"{round(result.pce):,}",
        (f"{words}. {why}" if result.corrected else why),
    )
