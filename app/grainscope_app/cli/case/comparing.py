"""The versions of a case's pictures, and their comparisons."""

from typing import Annotated

import typer

from grainscope.errors import SettingsError
from grainscope_app.cli import options
from grainscope_app.cli.case.arguments import As, Folder, the_one, worked_on
from grainscope_app.cli.case.judging import Decision
from grainscope_app.cli.terminal import note, progress_bar, say
from grainscope_app.cli.versions import Embedded, say_comparison


def versions(folder: Folder, jobs: options.Jobs = None, person: As = "") -> None:
    """Group the exhibits that come from one exposure, and compare each with its source."""
    from grainscope.case.versions.links import differences, outcomes, sources
    from grainscope.case.versions.search import update_versions
    from grainscope.runtime.text import counted

    with worked_on(folder, person) as case:
        if not case.read_only:
            with progress_bar("Finding versions") as progress:
                update_versions(case, progress, jobs)
        titles = {each.id: each.title for each in case.exhibits.all()}
        judgements = {pair: each.judgement for each in differences(case.ledger) if each.verdict for pair in each.pairs}
        for each in sorted(outcomes(case.ledger), key=lambda each: (each.pair.reference, each.pair.questioned)):
            judged = f", {judgements[each.pair]}" if each.pair in judgements else ""
            key = f" (--embedded {each.pair.embedded})" if each.pair.embedded else ""
            say(f"{titles[each.pair.questioned]} against {each.reference}{key}: {each.relation.words}{judged}")
        grouped = sources(case.ledger)
        note(f"{counted(len(set(grouped.values())), 'group')}, with {counted(len(grouped), 'exhibit')}.")


def compare(
    folder: Folder,
    reference: Annotated[str, typer.Argument(metavar="REFERENCE", help="A label or a file name.")],
    questioned: Annotated[str, typer.Argument(metavar="QUESTIONED")],
    embedded: Embedded = "",
    judge: Annotated[Decision | None, typer.Option(case_sensitive=False, help="Judge the difference.")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Needed to confirm or dismiss.")] = "",
    person: As = "",
) -> None:
    """Compare two exhibits and record it; confirm or dismiss the difference."""
    from grainscope.case import Judgement
    from grainscope.case.storage.ledger import person_of
    from grainscope.case.versions import comparisons
    from grainscope.case.versions.links import Pair
    from grainscope.versions.embedded import embedded_key

    with worked_on(folder, person) as case:
        pair = Pair(the_one(case, reference), the_one(case, questioned))
        if embedded and pair.reference != pair.questioned:
            raise SettingsError("With --embedded, name the same exhibit twice.")
        if embedded:
            pair = Pair(pair.reference, pair.questioned, embedded_key(case.exhibits.data(pair.questioned), embedded))
        found = comparisons.compare(case, pair)
        if judge:
            comparisons.judge(case, pair, Judgement(judge), reason)
        say_comparison(comparisons.with_traces(case, pair, found.comparison), found.names)
        if verdict := comparisons.judgement(case, pair):
            say(f"{verdict.status.capitalize()} by {person_of(verdict.who) or 'the examiner'}: {verdict.reason}")
