"""`grainscope case camera`: fingerprints, matches, groups and controls that are kept in the case."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grainscope.camera import CAVEAT
from grainscope.errors import SettingsError
from grainscope.runtime.text import counted
from grainscope.runtime.work import part
from grainscope_app.cli.camera import match_fields
from grainscope_app.cli.case.arguments import As, Folder, OneExhibit, chosen, the_one, worked_on
from grainscope_app.cli.terminal import complain, note, progress_bar, say

if TYPE_CHECKING:
    from grainscope.case import Case, StoredFingerprint

app = typer.Typer(help="Match a case's exhibits to cameras, and keep the results in it.", rich_markup_mode=None)

Camera = Annotated[str, typer.Argument(metavar="CAMERA", help="The name of the one device, not of its model.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print a list with one object for each result.")]


@app.command()
def enrol(
    folder: Folder,
    camera: Camera,
    photos: Annotated[list[Path] | None, typer.Argument(metavar="[IMAGE|FOLDER]...", show_default=False)] = None,
    person: As = "",
) -> None:
    """Add reference photos to a camera, and make its fingerprint from all that it has."""
    from grainscope.camera.fingerprint import advice
    from grainscope.case import add_files
    from grainscope.case.cameras import fingerprints

    if not (camera := camera.strip()):
        raise SettingsError("Give the camera's name.")
    with worked_on(folder, person) as case:
        with progress_bar("Enrolling") as progress:
            problems = (
                add_files(case, photos, reference=camera, progress=part(progress, 0, 0.1)).problems if photos else []
            )
            for each in problems:
                complain(f"{each.name}: {each.statement}")
            references = [each.id for each in case.exhibits.references(camera)]
            stored = fingerprints.enrol(case, camera, references, part(progress, 0.1, 1))
        left_out = fingerprints.left_out(case, stored)
    for label, reason in left_out.items():
        complain(f"{label} was left out: {reason}")
    say(_described(stored))
    if words := advice(len(stored.references)):
        note(words)
    raise typer.Exit(1 if left_out or problems else 0)


@app.command("list")
def list_cameras(folder: Folder, as_json: AsJson = False) -> None:
    """Show each camera with its photos, the copies that match it, and the files that do not fit."""
    from grainscope.case import Case
    from grainscope.case.cameras.overview import camera_overviews

    with Case.open(folder, read_only=True) as case:
        cameras = camera_overviews(case, case.triage())
    rows = [
        {
            "name": each.name,
            "model": each.model,
            "dates": each.span,
            "photos": [row.label for row in each.photos],
            "copies": [row.label for row, _ in each.copies],
            "misfits": [{"label": row.label, "statement": words} for row, _, words in each.misfits],
        }
        for each in cameras
    ]
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    for each in cameras:
        say(f"{each.name}: {'; '.join(filter(None, (each.model, each.counts, each.span)))}")
        for row, match in each.copies:
            say(f"  {row.label} ({row.name}): {match.reason}")
        for row, _, words in each.misfits:
            say(f"  {row.label} ({row.name}): {words}")
    note(CAVEAT if cameras else "The case has no camera yet. `case run` sorts its originals into cameras.")


@app.command("import")
def import_fingerprint(
    folder: Folder, file: Annotated[Path, typer.Argument(metavar="FINGERPRINT")], person: As = ""
) -> None:
    """Keep a fingerprint file in the case, as a camera named after the file."""
    from grainscope.case.cameras import fingerprints

    with worked_on(folder, person) as case:
        say(_described(fingerprints.import_fingerprint(case, file)))


@app.command()
def export(
    folder: Folder, camera: Camera, out: Annotated[Path, typer.Option(metavar="FINGERPRINT", help="The file to write.")]
) -> None:
    """Write a camera's newest fingerprint to a file."""
    from grainscope.case import Case
    from grainscope.case.cameras import fingerprints

    with Case.open(folder) as case:
        fingerprints.export_fingerprint(case, _fingerprint(case, camera), out)
    say(f"Saved {out}.")


@app.command()
def match(
    folder: Folder,
    camera: Camera,
    exhibits: Annotated[str | None, typer.Option(metavar="A,B", help="By default, all.")] = None,
    as_json: AsJson = False,
    person: As = "",
) -> None:
    """Look for a camera's fingerprint in exhibits. Results that the case already has are shown, not made again."""
    from grainscope.case.cameras import fingerprints

    with worked_on(folder, person) as case:
        stored = _fingerprint(case, camera)
        wanted = [each.id for each in case.exhibits.all()] if exhibits is None else chosen(case, exhibits)
        with progress_bar("Matching") as progress:
            fingerprints.match(case, stored, wanted, progress)
        results = case.cameras.matches_with(stored)
        found = [(case.exhibits.get(each), results[each]) for each in wanted]
    if as_json:
        rows = [
            {"label": exhibit.label, "name": exhibit.name, "outcome": result.words.replace(" ", "_")}
            | {"reason": result.reason}
            | match_fields(result)
            for exhibit, result in found
        ]
        print(json.dumps(rows, indent=2))
    for exhibit, result in () if as_json else found:
        say(f"{exhibit.title}: {result.words}. {result.reason}")
    note(CAVEAT)


@app.command()
def group(folder: Folder, person: As = "") -> None:
    """Sort the exhibits by likely sensor, with no references."""
    from grainscope.case.cameras import groups

    with worked_on(folder, person) as case:
        with progress_bar("Grouping") as progress:
            grouping = groups.group(case, progress)
        for member in grouping.members:
            say(f"{case.exhibits.get(member.exhibit).title}: {member.group}. {member.reason}")
    say(grouping.statement)
    note(CAVEAT)


@app.command()
def control(folder: Folder, camera: Camera, exhibit: OneExhibit, person: As = "") -> None:
    """Run the tests on a camera's references, and set their files against an exhibit's."""
    from grainscope.camera import controls
    from grainscope.case.cameras.controls import control as set_against

    with worked_on(folder, person) as case, progress_bar("Analysing the references") as progress:
        result = set_against(case, _known(case, camera), the_one(case, exhibit), progress)
    say(result.statement)
    for test, words in result.firings:
        say(f"{test}: {words}")
    for trait, agreement, own, references in result.agreements:
        say(f"{trait}: {agreement}. Exhibit: {own or 'not measured'}. References: {references or 'not measured'}.")
    note(controls.CAVEAT)


def _known(case: "Case", camera: str) -> str:
    if camera not in (names := case.cameras.names()):
        raise SettingsError(f"The case has no camera {camera}. Its cameras: {', '.join(names) or 'none yet'}.")
    return camera


def _fingerprint(case: "Case", camera: str) -> "StoredFingerprint":
    if stored := case.cameras.newest_fingerprint(_known(case, camera)):
        return stored
    raise SettingsError(f"{camera} has no fingerprint yet. Enrol it first.")


def _described(stored: "StoredFingerprint") -> str:
    photos = counted(stored.facts["photos"], "photo")
    return f"{stored.camera}: a fingerprint of {stored.facts['size']} pixels, from {photos}."
