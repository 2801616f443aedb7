"""Every command, with its place in the menus and its shortcut. The sheet of shortcuts is made from this table."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Flag, auto

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from grainscope.errors import GrainscopeError
from grainscope_app.window.widgets.icons import set_icon
from grainscope_app.window.widgets.parts import show_message


class Need(Flag):
    """What must hold for a command to be offered."""

    NOTHING = 0
    CASE = auto()
    WRITABLE = auto()
    EXAMINER = auto()
    """The case is writable, and an examiner is at work."""
    REVIEWER = auto()
    UNSAVED = auto()
    EXHIBIT = auto()
    LIST = auto()
    """A list of exhibits is in view."""
    TRIAGE = auto()
    FILTERED = auto()
    VERSIONS = auto()
    """The exhibit in hand has versions."""
    EXAMINING = auto()
    COMPARING = auto()
    ALIGNED = auto()
    """The two pictures in Compare lie on each other."""
    VIEWER = auto()
    """Examine or Compare is in view."""
    PHOTO = auto()
    """A photo is in view."""
    FINDINGS = auto()
    PENDING = auto()
    FAILED = auto()
    BUSY = auto()
    UNDO = auto()
    REDO = auto()

    @classmethod
    def of(cls, facts: Mapping["Need", bool]) -> "Need":
        return cls(sum(need.value for need, holds in facts.items() if holds))


@dataclass(frozen=True)
class Command:
    key: str
    text: str
    keys: tuple[str, ...] = ()
    needs: Need = Need.NOTHING
    icon: str = ""
    toggle: bool = False
    group: str = ""
    """Of the commands that share a group, one is chosen."""

    @property
    def name(self) -> str:
        return self.text.removesuffix("…")


class Submenu:
    def __init__(self, title: str, *commands: Command) -> None:
        self.title, self.commands = title, commands


Entry = Command | Submenu | str
SEPARATOR, RECENT = "separator", "recent"
_REVIEWING = Need.EXHIBIT | Need.WRITABLE | Need.LIST
_VIEWING = Need.EXAMINING | Need.PHOTO
_NOTING = Need.PHOTO | Need.WRITABLE

MENUS: dict[str, tuple[Entry, ...]] = {
    "&File": (
        Command("new", "New case…", ("Ctrl+N",)),
        Command("open", "Open case…", ("Ctrl+O",)),
        RECENT,
        Command("open-bag", "Open hand-over bag…"),
        Command("open-photos", "Examine photos without a case…", ("Ctrl+Shift+O",)),
        Command("demo", "Open the demo case"),
        SEPARATOR,
        Command("save", "Save as case…", ("Ctrl+S",), Need.UNSAVED),
        SEPARATOR,
        Command("export-report", "Export report as PDF…", ("Ctrl+P",), Need.CASE),
        Command("export-list", "Export list as CSV or JSON…", (), Need.CASE, "download"),
        Command("export-places", "Export positions for a map…", (), Need.CASE),
        Command("export-view", "Export view as PNG…", ("Ctrl+E",), Need.PHOTO),
        Command("export-layer", "Export layer as PNG…", ("Ctrl+Shift+E",), _VIEWING),
        SEPARATOR,
        Command("close", "Close case", ("Ctrl+W",), Need.CASE),
        Command("quit", "Quit", ("Ctrl+Q",)),
    ),
    "&Edit": (
        Command("undo", "Undo", ("Ctrl+Z",), Need.UNDO, "undo-2"),
        Command("redo", "Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), Need.REDO, "redo-2"),
        SEPARATOR,
        Command("note", "Add note", ("N",), Need.VIEWER | Need.EXHIBIT | Need.WRITABLE, "sticky-note"),
        Command("bookmark", "Bookmark view", ("B",), _NOTING, "bookmark"),
        SEPARATOR,
        Command("flagged", "Flag", ("P",), _REVIEWING, "flag"),
        Command("reviewed", "Mark as reviewed", ("R",), _REVIEWING, "eye"),
        Command("unreviewed", "Mark as not reviewed", ("U",), _REVIEWING),
        Command("tag", "Add tags…", ("T",), _REVIEWING, "tag"),
        SEPARATOR,
        Command("filter", "Filter exhibits", ("Ctrl+F",), Need.LIST),
        Command("versions", "List this picture's versions", ("G",), Need.LIST | Need.VERSIONS),
        Command("clear-filters", "Clear the filters", ("Ctrl+Shift+F",), Need.LIST | Need.FILTERED),
    ),
    "&Case": (
        Command("add-photos", "Add files…", ("Ctrl+I",), Need.WRITABLE, "image-plus"),
        Command("add-folder", "Add folder…", ("Ctrl+Shift+I",), Need.WRITABLE, "folder-plus"),
        Command("add-from", "Add, recording who supplied them…", (), Need.WRITABLE),
        Command("hashes-known", "Apply a list of known files…", (), Need.WRITABLE),
        Command("hashes-notable", "Apply a list of notable files…", (), Need.WRITABLE),
        Command("left-out", "Files left out…", (), Need.CASE),
        SEPARATOR,
        Command("details", "Case details…", (), Need.WRITABLE),
        Command("intake", "Intake and custody of this exhibit…", (), Need.EXHIBIT),
        SEPARATOR,
        Command("log", "Log…", ("Ctrl+L",), Need.CASE),
        Command("verify", "Verify…", (), Need.CASE),
        Command("pack", "Pack for hand-over…", (), Need.CASE),
    ),
    "&Analyse": (
        Command("analyse", "Analyse all pending", ("F5",), Need.WRITABLE | Need.PENDING, "play"),
        Command("new-run", "New run with settings…", ("Ctrl+R",), Need.WRITABLE | Need.EXHIBIT, "sliders-horizontal"),
        Command("retry", "Retry those that failed", (), Need.WRITABLE | Need.FAILED),
        SEPARATOR,
        Command("pause", "Pause", ("F6",), Need.BUSY, "pause", toggle=True),
        Command("cancel", "Cancel", ("F7",), Need.BUSY, "x"),
    ),
    "&Review": (
        Command("verdict", "Give a verdict…", ("Ctrl+D",), Need.EXAMINER | Need.EXHIBIT, "scale"),
        Command("scale", "Scale for verdicts…", (), Need.EXAMINER),
        SEPARATOR,
        Command("add-person", "Work as a reviewer or another examiner…", (), Need.WRITABLE),
        Command("sign-off", "Sign off the review…", (), Need.REVIEWER),
        Command("take-review", "Take in a reviewer's copy…", (), Need.WRITABLE),
    ),
    "&Go": (
        Command("triage", "Triage", ("Ctrl+1",), Need.CASE, group="page"),
        Command("examine", "Examine", ("Ctrl+2",), Need.CASE, group="page"),
        Command("compare", "Compare", ("Ctrl+3",), Need.CASE, group="page"),
        Command("report", "Report", ("Ctrl+4",), Need.CASE, group="page"),
        Command("camera", "Cameras", ("Ctrl+5",), Need.CASE, group="page"),
        SEPARATOR,
        Command("next", "Next exhibit", ("J",), Need.LIST),
        Command("previous", "Previous exhibit", ("K",), Need.LIST),
        Command("next-finding", "Next finding or lead", (".",), Need.PHOTO | Need.FINDINGS),
        Command("previous-finding", "Previous finding or lead", (",",), Need.PHOTO | Need.FINDINGS),
    ),
    "&View": (
        Submenu(
            "Triage",
            Command("table", "Table", ("Alt+1",), Need.TRIAGE, "rows-3", group="listing"),
            Command("gallery", "Gallery", ("Alt+2",), Need.TRIAGE, "layout-grid", group="listing"),
            Command(
                "table-and-gallery",
                "Gallery beside the table",
                ("Alt+3",),
                Need.TRIAGE,
                "layout-panel-left",
                group="listing",
            ),
            Command("hide-icons", "Hide icons and stickers", ("I",), Need.LIST, "smile", toggle=True),
            Command("hide-known", "Hide known files", (), Need.LIST, "eye-off", toggle=True),
            Command("places", "Plot the recorded positions", (), Need.TRIAGE, "crosshair", toggle=True),
            Command("stack", "Stack the versions of a picture", ("Shift+G",), Need.LIST, "layers", toggle=True),
            Command("timeline", "Hide the timeline", (), Need.TRIAGE, toggle=True),
        ),
        SEPARATOR,
        Command("single", "Single view", ("1",), Need.EXAMINING, "square", group="arrangement"),
        Command("side-by-side", "Side by side", ("2",), Need.EXAMINING, "columns-2", group="arrangement"),
        Command("swipe", "Swipe", ("3",), Need.EXAMINING, "square-split-horizontal", group="arrangement"),
        Command("grid", "Grid of all stages", ("4",), Need.EXAMINING, "layout-grid", group="arrangement"),
        Command("views", "Spectrum, ghosts, bytes and other views", ("0",), _VIEWING),
        Submenu(
            "Compare",
            Command("aligned", "Aligned, side by side", ("5",), Need.ALIGNED, "columns-2", group="comparing"),
            Command(
                "aligned-swipe",
                "Swipe between the two",
                ("6",),
                Need.ALIGNED,
                "square-split-horizontal",
                group="comparing",
            ),
            Command(
                "aligned-flicker", "Flicker between the two", ("7",), Need.ALIGNED, "refresh-cw", group="comparing"
            ),
            Command("aligned-difference", "Difference", ("8",), Need.ALIGNED, "circle-minus", group="comparing"),
            Command("as-stored", "As stored, with layers", ("9",), Need.COMPARING, "layers", group="comparing"),
        ),
        Command("flicker", "Hide layers while held", ("H",), Need.PHOTO, "eye-off", toggle=True),
        Command("outlines", "Hide outlines", ("O",), Need.PHOTO, toggle=True),
        Command("swap", "Swap sides", ("X",), Need.COMPARING, "arrow-left-right"),
        SEPARATOR,
        Command("fit", "Fit", ("F", "Ctrl+0"), Need.PHOTO),
        Command("actual", "100%", ("Z",), Need.PHOTO),
        Command("zoom-in", "Zoom in", ("+", "=", "Ctrl++"), Need.PHOTO, "zoom-in"),
        Command("zoom-out", "Zoom out", ("-", "Ctrl+-"), Need.PHOTO, "zoom-out"),
        SEPARATOR,
        Command("pan", "Pan", ("V",), Need.VIEWER, "hand", group="tool"),
        Command("select", "Select, for its pattern or a view", ("S",), _VIEWING, "square-dashed", group="tool"),
        Command("box", "Draw a box", ("D",), _NOTING, "square-pen", group="tool"),
        Command("outline", "Draw freehand", ("L",), _NOTING, "lasso", group="tool"),
        Command("shadows", "Mark shadows or reflections", ("W",), _VIEWING, "sun", group="tool"),
        Command("ruler", "Ruler and vanishing lines", ("M",), _VIEWING, "ruler", group="tool"),
        SEPARATOR,
        Command("panels", "Hide side panels", ("F9",), Need.CASE, toggle=True),
        Command("light", "Light theme", ("Ctrl+T",), toggle=True),
    ),
    "&Help": (
        Command("detectors", "Results and tests", ("F1",)),
        Command("shortcuts", "Shortcuts", ("?",)),
        Command("selftest", "Run self-test…"),
        Command("about", "About Grainscope"),
    ),
}
MOUSE = (
    ("Zoom", "Wheel"),
    ("Pan", "Drag, or arrows"),
    ("Pan with any tool", "Right or middle drag"),
    ("Fit or magnify", "Double-click"),
)


def commands_in(entries: Iterable[Entry]) -> Iterator[Command]:
    for entry in entries:
        if isinstance(entry, Submenu):
            yield from entry.commands
        elif isinstance(entry, Command):
            yield entry


COMMANDS = {each.key: each for entries in MENUS.values() for each in commands_in(entries)}


class Actions(dict[str, QAction]):
    """The commands as actions, in a window's menu bar."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__()
        self._window = window
        self._groups: dict[str, QActionGroup] = {}
        self.recent = QMenu("Open recent", window)
        for title, entries in MENUS.items():
            window.menuBar().addMenu(self._menu(title, entries))

    def bind(self, handlers: Mapping[str, Callable[[], object]]) -> None:
        for key, handler in handlers.items():
            self[key].triggered.connect(lambda _=False, handler=handler: self.guarded(handler))

    def offer(self, holding: Need) -> None:
        for key, action in self.items():
            action.setEnabled(COMMANDS[key].needs in holding)

    def _menu(self, title: str, entries: Iterable[Entry]) -> QMenu:
        menu = QMenu(title, self._window)
        for entry in entries:
            if isinstance(entry, Command):
                self[entry.key] = self._make(entry)
                menu.addAction(self[entry.key])
            elif isinstance(entry, Submenu):
                menu.addMenu(self._menu(entry.title, entry.commands))
            elif entry == RECENT:
                menu.addMenu(self.recent)
            else:
                menu.addSeparator()
        return menu

    def _make(self, command: Command) -> QAction:
        action = QAction(command.text, self._window)
        action.setObjectName(command.key)
        action.setIconText(command.name)
        action.setShortcuts([QKeySequence(keys) for keys in command.keys])
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{command.name} ({keys})" if keys else command.name)
        action.setCheckable(command.toggle or bool(command.group))
        action.setAutoRepeat(not action.isCheckable())
        action.setIconVisibleInMenu(False)
        if command.icon:
            set_icon(action, command.icon)
        if command.group:
            if command.group not in self._groups:
                self._groups[command.group] = QActionGroup(self._window)
                action.setChecked(True)
            self._groups[command.group].addAction(action)
        return action

    def guarded(self, handler: Callable[[], object]) -> None:
        try:
            handler()
        except (GrainscopeError, OSError) as error:
            show_message(self._window, "Grainscope", str(error), error=True)
