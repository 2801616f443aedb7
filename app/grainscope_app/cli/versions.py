"""`grainscope compare` and `grainscope versions`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from grainscope_app.cli import options
from grainscope_app.cli.terminal import complain, note, progress_bar, say

if TYPE_CHECKING:
    from grainscope.versions.result import Comparison
    from grainscope.versions.wording import Names

Embedded = Annotated[
    str,
    typer.Option(
        metavar="KIND|KEY", help="Take as the reference a picture inside that file: thumbnail, preview or original."
    ),
]


def compare(
    reference: Annotated[Path, typer.Argument(metavar="REFERENCE", show_default=False)],
    questioned: Annotated[Path, typer.Argument(metavar="QUESTIONED", show_default=False)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets result.json and mask.png.")],
    embedded: Embedded = "",
    layers: Annotated[
        bool, typer.Option("--layers", help="Also write the aligned pictures and their difference.")
    ] = False,
    traces: Annotated[
        bool, typer.Option("--traces", help="If they differ, analyse both to see whose traces break there.")
    ] = False,
) -> None:
    """Align two versions of a picture, and outline what differs; or place one video in another."""
    from grainscope.photo import UnreadablePhoto
    from grainscope.versions import comparison, files, wording
    from grainscope.versions.embedded import embedded_key, embedded_photo
    from grainscope.versions.metadata_table import main_rows
    from grainscope.versions.result import Relation
    from grainscope.video.formats import is_video_file

    files.check_destination(out, (reference, questioned))
    if is_video_file(reference) and is_video_file(questioned):
        from grainscope.case.videos.inspection import compare_videos

        with progress_bar("Comparing the videos") as progress:
            result = compare_videos(reference, questioned, out, progress)
        say(f"{result['outcome'].words}. {result['reason']}")
        return
    try:
        photos = comparison.read_pair(reference, questioned)
        if embedded:
            photos = embedded_photo(photos[0], embedded_key(photos[0].data, embedded)), photos[1]
    except UnreadablePhoto as error:
        files.write_comparison(comparison.Examined(comparison.failed(str(error))), [], out)
        raise
    examined = comparison.compare(*photos)
    if traces and examined.comparison.outcome is Relation.DIFFERS:
        from grainscope.analysis import analyze

        examined = examined.with_traces(analyze(photos[0]), analyze(photos[1]))
    files.write_comparison(examined, main_rows(*photos), out, layers=layers)
    say_comparison(examined.comparison, wording.ROLES)


def say_comparison(found: "Comparison", names: "Names") -> None:
    from grainscope.versions import wording

    first, *rest = wording.sentences(found, names)
    say(f"{found.outcome.words}. {first}")
    for sentence in rest:
        say(sentence)
    for region in found.regions:
        say(f"  {region.label}: {wording.region_words(found, region)}")


def versions(
    sources: options.Photos,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list with an object for each file.")] = False,
    compare: Annotated[bool, typer.Option("--compare", help="Also compare each version with its source.")] = False,
    jobs: options.Jobs = None,
) -> None:
    """Group the pictures that come from one exposure."""
    from grainscope.batch import for_each_photo
    from grainscope.runtime.text import counted
    from grainscope.versions import wording
    from grainscope.versions.comparison import compare_files
    from grainscope.versions.grouping import group_files

    paths = options.photos_in(sources)
    with progress_bar("Finding versions") as progress:
        groups, problems = group_files(paths, progress, jobs)
    rows: list[dict[str, Any]] = [
        {"name": path.name, "path": str(path), "group": None, "source": None, "problem": problems.get(index, "")}
        for index, path in enumerate(paths)
    ]
    for number, group in enumerate(groups, 1):
        for member in group.members:
            rows[member] |= {"group": number, "source": str(paths[group.source])}
    if compare:
        pairs = [(group.source, other) for group in groups for other in group.others]

        def work(index: int, _: object) -> "Comparison":
            return compare_files(paths[pairs[index][0]], paths[pairs[index][1]])

        for index, found in for_each_photo([paths[source] for source, _ in pairs], work, jobs):
            rows[pairs[index][1]] |= {"outcome": found.outcome, "changes": wording.changes(found)}
    for index, problem in sorted(problems.items()):
        complain(f"{paths[index]}: {problem}")
    if as_json:
        print(json.dumps(rows, indent=1))
    else:
        for number, group in enumerate(groups, 1):
            say(f"Group {number}: {paths[group.source]}")
            for row in (rows[other] for other in group.others):
                words = "; ".join([row["outcome"].words, *row["changes"]]) if compare else ""
                say(f"  {row['path']}{words and ': '}{words}")
        grouped = sum(len(group.members) for group in groups)
        note(f"{counted(len(groups), 'group')}, with {grouped:,} of {counted(len(paths), 'picture')}.")
    raise typer.Exit(int(bool(problems)))
