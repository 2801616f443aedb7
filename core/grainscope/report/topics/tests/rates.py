"""How often the tests were wrong, by the rates that stood when each run was made."""

from collections import defaultdict

from grainscope.case.runs.rates import Rates, no_rate_words
from grainscope.decision.error_rates import Tally
from grainscope.model.condition import Condition
from grainscope.report.blocks import Block, heading, paragraph, table, together
from grainscope.report.case_facts import CaseFacts
from grainscope.report.wording import label_ranges, title_of
from grainscope.runtime.text import counted

LONGEST_LIST = 160
"""Characters. More exhibits than fit in this are counted, not named."""


def reliability(known: CaseFacts) -> list[Block]:
    blocks = []
    corpora: dict[tuple[str, str], str] = {}
    for (rates, condition), exhibits in _tested(known).items():
        labels = label_ranges(known.rows[each].label for each in exhibits)
        rows = []
        for test in (None, *rates.tests(condition)):
            if rate := rates.lookup(condition, test):
                title = title_of(test) if test else "All tests together"
                rows.append((title, *_cells(rate.false_alarms), *_cells(rate.detections)))
                corpora.setdefault((rate.corpus, rate.version), f"{title}:" if test else "")
        headings = "Test", "False alarms", "95% interval", "Edits found", "95% interval"
        blocks.append(
            together(
                heading(f"Condition: {condition.words}"),
                paragraph(f"For {labels if len(labels) <= LONGEST_LIST else counted(len(exhibits), 'exhibit')}."),
                table(headings, rows, (1.8, 1, 1.1, 1, 1.1)) if rows else paragraph(no_rate_words(rates, condition)),
            )
        )
    blocks += [heading("What the rates were measured on")] * bool(corpora)
    for (corpus, version), own_test in corpora.items():
        words = f"{corpus.removesuffix('.')}. They were measured with Grainscope {version}."
        blocks.append(paragraph(words, own_test))
    return blocks or [paragraph("No test applied to any exhibit, so no rate is given for them.")]


def expected_false_alarms(known: CaseFacts) -> list[str]:
    """What to expect of so many photos, if none of them had been altered."""
    tallies = [
        (len(exhibits), rate.false_alarms)
        for (rates, condition), exhibits in _tested(known).items()
        if (rate := rates.lookup(condition))
    ]
    if (photos := sum(count for count, _ in tallies)) < 2:
        return []
    least, most = sum(count * each.low for count, each in tallies), sum(count * each.high for count, each in tallies)
    expected = "fewer than one" if most < 1 else f"between {int(least):,} and {round(most):,}"
    return [
        f"If all {photos:,} photos with a measured rate were untouched, the tests would be expected to flag {expected}."
    ]


def _tested(known: CaseFacts) -> dict[tuple[Rates, Condition], list[int]]:
    groups = defaultdict(list)
    for exhibit, standing in known.standings.items():
        if standing.tests_applied and standing.condition and exhibit in known.rows:
            for rates in dict.fromkeys(known.rates[run] for run in standing.tests.values()):
                groups[rates, standing.condition].append(exhibit)
    return dict(sorted(groups.items(), key=lambda group: list(Condition).index(group[0][1])))


def _cells(tally: Tally) -> tuple[str, str]:
    if not tally.of:
        return "not measured", ""
    return f"{tally.count:,} of {tally.of:,}", tally.interval.removeprefix("95% interval ")
