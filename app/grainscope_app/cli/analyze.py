"""`grainscope analyze`."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grainscope.model.settings import Settings
from grainscope.model.whole_picture import watermark_sentence
from grainscope.runtime.outputs import check_folder
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, of_many
from grainscope_app.cli import options
from grainscope_app.cli.terminal import complain, note, progress_bar, say

if TYPE_CHECKING:
    from grainscope.analysis import Analysis
    from grainscope.camera.sorting import Cameras
    from grainscope.helpers import Helpers


def analyze(
    sources: options.Photos,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets a folder for each photo.")],
    detectors: options.Detectors = options.DEFAULT_DETECTORS,
    block_size: options.BlockSize = "auto",
    denoiser: options.Denoiser = "tv",
    layers: Annotated[bool, typer.Option("--layers", help="Also write every layer, and an overview.")] = False,
    jobs: options.Jobs = None,
    references: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Originals from any devices, unsorted, for the sensor test."),
    ] = None,
) -> None:
    """Analyse photos without a case, and write result.json, mask.png, leads.png and score.png for each."""
    from grainscope.helpers import Helpers

    paths = options.photos_in(sources)
    with Helpers(len(paths), jobs) as helpers:  # First, so that they load the tests while this process does.
        with progress_bar("Loading the tests"):
            settings = options.settings_from(detectors, block_size, denoiser)
        check_folder(out)
        cameras = _cameras(references, paths) if references else None
        work = partial(_write_analysis, helpers=helpers, settings=settings, cameras=cameras, layers=layers)
        raise typer.Exit(int(_analyze_all(paths, out, work, jobs)))


def _write_analysis(
    path: Path,
    folder: Path,
    progress: Progress,
    *,
    helpers: "Helpers",
    settings: Settings,
    cameras: "Cameras | None",
    layers: bool,
) -> "Analysis":
    from grainscope.analysis import stages, unreadable
    from grainscope.photo import UnreadablePhoto, read_photo
    from grainscope.results.files import write_result

    try:
        photo = read_photo(path)
    except UnreadablePhoto as error:
        write_result(analysis := unreadable(error, settings), folder)
        return analysis
    analysis = helpers.analyze(photo, settings, progress, cameras)
    if layers:
        from grainscope.render.layer_files import write_layers

        write_layers(photo, analysis, stages(photo, analysis, progress), folder)
    if words := [each for each in (*analysis.findings, *analysis.leads) if each.compared]:
        from grainscope.render.words import write_word_strips

        write_word_strips(photo.upright(), words, folder)
    write_result(analysis, folder)
    return analysis


def _analyze_all(
    paths: list[Path], out: Path, write: Callable[[Path, Path, Progress], "Analysis"], jobs: int | None
) -> bool:
    """Whether any failed."""
    from grainscope.analysis import Outcome
    from grainscope.batch import for_each_photo, identical
    from grainscope.decision.error_rates import expected_false_alarms
    from grainscope.results.files import new_folder

    folders: list[Path] = []
    alike = identical(paths)

    def work(number: int, progress: Progress) -> "Analysis":
        index, *copies = alike[number]
        analysis = write(paths[index], folders[index], progress)
        for each in copies:
            shutil.copytree(folders[index], folders[each], dirs_exist_ok=True)
        return analysis

    failed, conditions = False, []
    try:
        folders.extend(new_folder(out, path.name) for path in paths)
        with progress_bar("Analysing") as progress:
            done = for_each_photo([paths[first] for first, *_ in alike], work, jobs, of_many(progress, len(alike)))
            for index, analysis in ((index, analysis) for number, analysis in done for index in alike[number]):
                if analysis.outcome is Outcome.FAILED:
                    failed = True
                    complain(f"{paths[index]}: {analysis.reason}")
                else:
                    words = analysis.reason, *_beside(analysis), *analysis.remarks
                    say(f"{folders[index].name}: {analysis.outcome.words}. {' '.join(words)}")
                if analysis.tests_applied[0]:
                    conditions.append(analysis.condition)
    finally:
        # After Ctrl-C, an empty folder would take the name that the next attempt needs.
        for folder in folders:
            if not any(folder.iterdir()):
                folder.rmdir()
    if len(conditions) > 1:
        note(expected_false_alarms(conditions))
    return failed


def _cameras(folder: Path, wanted: list[Path]) -> "Cameras":
    from grainscope.camera.sorting import Cameras, sort_files

    references = options.photos_in([folder])
    with progress_bar("Sorting the references") as progress:
        cameras = sort_files(references, wanted, progress)
    used = sum(len(each.references) for each in cameras)
    note(f"{used:,} of {counted(len(references), 'reference')} gave {counted(len(cameras), 'camera')}.")
    return Cameras.of(cameras)


def _beside(analysis: "Analysis") -> list[str]:
    """What does not change the outcome, but belongs next to it."""
    said = [f"{counted(len(analysis.leads), 'lead')} to look at."] if analysis.leads else []
    if analysis.rarity and (analysis.findings or analysis.leads):
        said.append(analysis.rarity.sentence)
    if analysis.whole_picture.watermark:
        said.append(watermark_sentence(analysis.whole_picture.watermark))
    if analysis.whole_picture.generator_pattern:
        said.append("The picture as a whole bears a generator's pattern.")
    return said
