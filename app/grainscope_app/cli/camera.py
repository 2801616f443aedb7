"""`grainscope camera`: sensor fingerprints."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from grainscope.camera import CAVEAT
from grainscope.runtime.text import counted
from grainscope_app.cli.options import Photos, photos_in
from grainscope_app.cli.terminal import complain, note, progress_bar, say

if TYPE_CHECKING:
    from grainscope.camera.results import Match
    from grainscope.case.cameras.register import StoredMatch

app = typer.Typer(help="Which camera took a photo, by its sensor's fingerprint.")

AsJson = Annotated[bool, typer.Option("--json", help="Print a list with one object for each photo.")]


@app.command()
def enrol(
    references: Photos,
    out: Annotated[Path, typer.Option(metavar="FINGERPRINT", help="The file to write.")],
) -> None:
    """Make a fingerprint from one camera's reference photos."""
    from grainscope.camera import enrolment
    from grainscope.camera.fingerprint import FINGERPRINT, advice, save_fingerprint
    from grainscope.camera.sources import Source
    from grainscope.runtime.outputs import check_file

    check_file(out, FINGERPRINT)
    paths = photos_in(references)
    with progress_bar("Enrolling") as progress:
        made = enrolment.enrol([Source.of_file(path) for path in paths], progress)
    save_fingerprint(made.fingerprint, out)
    for index, reason in made.left_out.items():
        complain(f"{paths[index]} was left out: {reason}")
    say(f"{out}: a fingerprint of {made.fingerprint.size_words} pixels, from {counted(len(made.used), 'photo')}.")
    if words := advice(len(made.used)):
        note(words)
    raise typer.Exit(1 if made.left_out else 0)


@app.command()
def match(
    fingerprint: Annotated[Path, typer.Argument(metavar="FINGERPRINT", show_default=False)],
    images: Photos,
    as_json: AsJson = False,
) -> None:
    """Look for a fingerprint in photos, which may be turned, and cropped or resized."""
    from grainscope.camera import matching
    from grainscope.camera.fingerprint import load_fingerprint
    from grainscope.camera.sources import in_order
    from grainscope.photo import UnreadablePhoto, read_photo

    known = load_fingerprint(fingerprint)
    paths = photos_in(images)

    def compared(index: int) -> dict[str, Any]:
        try:
            found = matching.match(read_photo(paths[index]), known)
        except UnreadablePhoto as error:
            return _row(paths[index], "failed", str(error)) | dict.fromkeys(("pce", "match", "scale", "model_only"))
        return _row(paths[index], found.words.replace(" ", "_"), found.reason) | match_fields(found)

    with progress_bar("Matching") as progress:
        rows = [row for _, row in in_order(compared, range(len(paths)), progress)]
    if not as_json:
        for row in rows:
            say(f"{row['path']}: {row['outcome'].replace('_', ' ')}. {row['reason']}")
    _finish(rows, as_json)


@app.command()
def group(images: Photos, as_json: AsJson = False) -> None:
    """Sort photos by likely sensor, with no references."""
    from grainscope.camera.grouping import group_photos
    from grainscope.camera.sources import Source

    paths = photos_in(images)
    with progress_bar("Grouping") as progress:
        grouping = group_photos([Source.of_file(path) for path in paths], progress)
    rows = [
        _row(path, grouping.outcome(index), grouping.reason(index)) | {"group": grouping.group_of(index)}
        for index, path in enumerate(paths)
    ]
    if not as_json:
        for number, members in enumerate(grouping.groups, 1):
            say(f"Group {number}: {counted(len(members), 'photo')}")
            for index in members:
                say(f"  {paths[index]}")
        if others := [row for row in rows if row["group"] is None]:
            say(f"In no group: {counted(len(others), 'photo')}")
            for row in others:
                say(f"  {row['path']}: {row['reason']}")
    _finish(rows, as_json)


def match_fields(found: "Match | StoredMatch") -> dict[str, Any]:
    """What `--json` gives of a comparison. All are null if the photo was not testable."""
    fields = {"pce": round(found.pce or 0, 1), "scale": round(found.scale, 4), "model_only": found.model_only}
    return {"match": found.matched} | (dict.fromkeys(fields) if found.matched is None else fields)


def _row(path: Path, outcome: str, reason: str) -> dict[str, Any]:
    return {"name": path.name, "path": str(path), "outcome": outcome, "reason": reason}


def _finish(rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print(json.dumps(rows, indent=2))
    failed = [row for row in rows if row["outcome"] == "failed"]
    for row in failed:
        complain(f"{row['path']}: {row['reason']}")
    if len(failed) < len(rows):
        note(CAVEAT)
    raise typer.Exit(1 if failed else 0)
