"""The settings for a new run."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QSpinBox, QWidget

from grainscope.analysis import DEFAULTS, Settings
from grainscope.detectors.contract import Detector
from grainscope.methods.paper.denoisers import CHOICES, Denoiser, Parameter, parse_denoiser
from grainscope.model.settings import BLOCK_SIZES
from grainscope.runtime.text import visible
from grainscope_app.window.dialogs.form import FormDialog
from grainscope_app.window.widgets.parts import column, menu_text, tooltip

EXPLANATION = (
    "Earlier runs stay in the case and can be compared. The report says how many runs there were, and which "
    "settings were changed."
)


class RunSettingsDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        detectors: Mapping[str, Detector],
        scopes: Mapping[str, Sequence[int]],
        chosen: Callable[[Sequence[int], Settings], object],
    ) -> None:
        """`scopes` gives the exhibits for each choice of what to analyse, the likeliest first."""
        super().__init__(parent, "New run", EXPLANATION, "Analyse", width=520)
        self._scopes = list(scopes.values())
        self._chosen = chosen
        self.scope = QComboBox()
        self.scope.addItems([visible(words) for words in scopes])
        self.scope.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._add("Analyse", self.scope)
        self.detectors = {name: self._tick(each) for name, each in detectors.items()}
        for title, calibrated in (("Tests", True), ("Comparison methods", False)):
            ticks = [self.detectors[name] for name, each in detectors.items() if each.calibrated is calibrated]
            group = column(*ticks, gap=5)
            group.setContentsMargins(0, 5, 0, 3)
            self.form.addRow(title, group)
        self.remark("Comparison methods mark part of nearly every photo, and give no findings.")
        self.block_size = QSpinBox(minimum=BLOCK_SIZES[0] - 1, maximum=BLOCK_SIZES[-1], suffix=" pixels")
        self.block_size.setSpecialValueText("Automatic: follows the photo's pattern")
        self._add("Block size", self.block_size)
        self.denoiser = QComboBox()
        self._add("Denoiser", self.denoiser)
        self._description = self.remark()
        self.parameters: dict[str, dict[str, QComboBox | QDoubleSpinBox]] = {}
        for choice in CHOICES.values():
            self.denoiser.addItem(choice.title, choice.name)
            self.parameters[choice.name] = {each.key: self._editor(each) for each in choice.parameters}
        self.denoiser.setCurrentIndex(self.denoiser.findData(parse_denoiser(DEFAULTS.denoiser).name))
        self.denoiser.currentIndexChanged.connect(self._show_parameters)
        self._show_parameters()

    def settings(self) -> Settings:
        name = self.denoiser.currentData()
        values = {
            key: editor.currentData() if isinstance(editor, QComboBox) else editor.value()
            for key, editor in self.parameters[name].items()
        }
        # Only what differs is written, so that untouched settings are recorded as the defaults that they are.
        changed = {key: value for key, value in values.items() if value != parse_denoiser(name).settings[key]}
        return Settings(
            tuple(name for name, tick in self.detectors.items() if tick.isChecked()),
            self.block_size.value() if self.block_size.value() in BLOCK_SIZES else None,
            str(Denoiser(name, changed)),
        )

    def submit(self) -> None:
        self._chosen(self._scopes[self.scope.currentIndex()], self.settings())

    def _add(self, title: str, editor: QWidget) -> None:
        editor.setAccessibleName(title)
        self.form.addRow(title, editor)

    def _tick(self, detector: Detector) -> QCheckBox:
        tick = QCheckBox(menu_text(detector.title))
        tick.setChecked(detector.name in DEFAULTS.detectors)
        tick.setToolTip(tooltip(detector.method))
        return tick

    def _editor(self, parameter: Parameter) -> QComboBox | QDoubleSpinBox:
        editor: QComboBox | QDoubleSpinBox
        if parameter.choices:
            editor = QComboBox()
            for choice in parameter.choices:
                editor.addItem(str(choice), choice)
            editor.setCurrentIndex(parameter.choices.index(parameter.default))
        else:
            editor = QDoubleSpinBox(decimals=4, singleStep=0.001)
            editor.setRange(*parameter.limits)
            editor.setValue(float(parameter.default))
        self._add(parameter.title, editor)
        return editor

    def _show_parameters(self) -> None:
        chosen = self.denoiser.currentData()
        self._description.setText(CHOICES[chosen].description)
        for name, editors in self.parameters.items():
            for editor in editors.values():
                self.form.setRowVisible(editor, name == chosen)
