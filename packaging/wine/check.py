"""The checks for Windows, run under Wine: `python packaging/run.py wine [STEP...]`, as root on Debian.

    tests       the test suite
    bundle      build the bundle and its installer, in build/wine/dist
    installed   install it; run the self-test ten times; exchange cases with Linux; photograph the window; uninstall

With no step, it runs all three. What follows `--` goes to pytest. It needs micromamba and uv.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import machine
from machine import DRIVE_C, FOR_PYTHON, PROJECT, PYTHON, TOP, seen_from_windows
from PIL import ImageGrab

STEPS = ("tests", "bundle", "installed")
SELFTESTS = 10
DIST, WORK = TOP / "dist", DRIVE_C / "Fälle 案件"
USER = DRIVE_C / "users" / "root" / "AppData"
INSTALLED = USER / "Local" / "Programs" / "Grainscope"
SHORTCUT = USER / "Roaming" / "Microsoft" / "Windows" / "Start Menu" / "Programs" / "Grainscope.lnk"
ON_LINUX = (sys.executable, "-c", "import sys; from grainscope_app.cli import main; sys.exit(main())")
WINDOW_SECONDS = 30
_verdicts: list[tuple[bool, str]] = []


def main(arguments: list[str]) -> int:
    steps, for_pytest = arguments, []
    if "--" in arguments:
        steps, for_pytest = arguments[: arguments.index("--")], arguments[arguments.index("--") + 1 :]
    if not set(steps) <= set(STEPS) or os.geteuid() or not (shutil.which("uv") and shutil.which("micromamba")):
        sys.exit(__doc__)
    if not os.environ.get("GRAINSCOPE_OWN_MOUNTS"):  # So that nothing stays mounted, however this ends.
        os.execvp("unshare", ["unshare", "--mount", "env", "GRAINSCOPE_OWN_MOUNTS=1", sys.executable, *sys.argv])
    machine.make()
    with machine.switched_on() as display:
        if "tests" in (steps := steps or list(STEPS)):
            tests(for_pytest)
        if "bundle" in steps:
            bundle()
        if "installed" in steps:
            installed(display)
    print("", "Under Wine:", *(f"{'pass' if passed else 'FAIL'}  {what}" for passed, what in _verdicts), sep="\n")
    return int(not all(passed for passed, _ in _verdicts))


def record(passed: object, what: str) -> bool:
    _verdicts.append((bool(passed), what))
    print(f"== {'pass' if passed else 'FAIL'}  {what}", flush=True)
    return bool(passed)


def tests(arguments: list[str]) -> None:
    settings = FOR_PYTHON | {"WINEPATH": FOR_PYTHON["WINEPATH"] + r";Z:\poppler\Library\bin"}
    options = ["-q", "-rfEs", "-p", "no:cacheprovider", "-o", "faulthandler_timeout=900"]
    record(machine.run(PYTHON, "-m", "pytest", *options, *arguments, **settings) == 0, "the tests")


def bundle() -> None:
    built = machine.run(PYTHON, "packaging/bundle/build.py", seen_from_windows(DIST), **FOR_PYTHON) == 0
    wrapping: list[str | Path] = [sys.executable, PROJECT / "packaging/bundle/installer.py", DIST / "grainscope"]
    record(built and subprocess.call(wrapping) == 0, "the bundle and its installer are built")


def installed(display: str) -> None:
    installer = seen_from_windows(max(DIST.glob("*-setup.exe"), key=lambda path: path.stat().st_mtime))
    if (INSTALLED / "uninstall.exe").exists():
        _uninstall()
    for folder in (INSTALLED, WORK, USER / "Local" / "numba"):
        shutil.rmtree(folder, ignore_errors=True)
    WORK.mkdir()
    program = _contents(DIST / "grainscope")
    whole = machine.run(installer, "/S") == 0 and program.items() <= _contents(INSTALLED).items()
    if not record(whole, "the installer installs every file"):
        return
    record(SHORTCUT.exists() and _offered(), 'it is in the Start menu and under "Open with"')

    passes = sum(_on_windows("selftest") for _ in range(SELFTESTS))
    record(passes == SELFTESTS, f"the self-test ends with status 0 in {passes} of {SELFTESTS} runs")
    _exchange()
    _photograph(display, WORK / "windows" / "demo-case")

    case = Path(shutil.copytree(WORK / "windows" / "demo-case", INSTALLED / "docs" / "case"))
    before = _contents(case)
    record(machine.run(installer, "/S") == 0 and _on_windows("--version"), "it installs over itself")
    _uninstall()
    record(not SHORTCUT.exists() and not _offered(), "the uninstaller removes its entries")
    kept = _contents(case) == before and len(_contents(INSTALLED)) == len(before)
    record(kept, "it removes every file of the program, and leaves a case in the program's folder as it was")


def _exchange() -> None:
    for name, maker, other in (("Windows", _on_windows, _on_linux), ("Linux", _on_linux, _on_windows)):
        case, bag = (WORK / name.lower() / each for each in ("demo-case", "bag.zip"))
        made = maker("demo", "--no-window", "--out", case.parent) and maker("case", "pack", case, "--out", bag)
        alike = made and other("case", "verify", "--replay", case) and other("case", "verify", bag)
        record(alike, f"a case made by the {name} program verifies and replays with the other, and its bag verifies")
    photos, out = WORK / "linux" / "demo-case" / "originals", WORK / "analysed"
    ended = _on_windows("analyze", photos / "*.png", "--out", out)
    record(ended and len(list(out.glob("*/result.json"))) == len(list(photos.glob("*.png"))), "it expands *.png")


def _photograph(display: str, case: Path) -> None:
    picture = TOP.with_name("wine-window.png")
    with machine.start(seen_from_windows(INSTALLED / "grainscope-window.exe"), seen_from_windows(case)) as window:
        time.sleep(WINDOW_SECONDS)
        (screen := ImageGrab.grab(xdisplay=display)).save(picture)
        shown = window.poll() is None and screen.getcolors(256) is None
        refused = _uninstall() != 0 and (INSTALLED / "README.md").exists()
        machine.run("taskkill", "/im", "grainscope-window.exe")  # As a click on its close button.
        record(window.wait(WINDOW_SECONDS) == 0 and shown, f"its window opens the case, and closes: look at {picture}")
    record(refused, "the uninstaller refuses while the program runs")


def _uninstall() -> int:
    """From a copy, as it does itself when it is not told its folder; but then it cannot be waited for."""
    copy = Path(shutil.copy(INSTALLED / "uninstall.exe", TOP / "tmp"))
    return machine.run(seen_from_windows(copy), "/S", f"_?={seen_from_windows(INSTALLED)}")


def _offered() -> bool:
    return machine.run("reg", "query", r"HKCU\Software\Classes\.jpg\OpenWithProgids", "/v", "Grainscope.File") == 0


def _on_windows(*arguments: str | Path) -> bool:
    command = (INSTALLED / "grainscope.exe", *arguments)
    return machine.run(*(seen_from_windows(each) if isinstance(each, Path) else each for each in command)) == 0


def _on_linux(*arguments: str | Path) -> bool:
    return subprocess.call([*ON_LINUX, *arguments]) == 0


def _contents(folder: Path) -> dict[Path, int]:
    return {path.relative_to(folder): hash(path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
