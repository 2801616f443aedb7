from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.case import Review
from grainscope.intake.kinds import Kind
from grainscope.model.outcome import Outcome
from grainscope.model.rarity import Rarity
from grainscope_app.window.triage import facets
from grainscope_app.window.triage.catalogue import Catalogue, Entry, Filter
from grainscope_app.window.triage.columns import COLUMNS, EXHIBIT, NUMBERS, RARITY
from grainscope_app.window.triage.timeline import Bars, period_words
from tests.app.window.triage.rows import answers_of, made_up

ROWS = [made_up(number, often=0.2) for number in range(1, 61)]
CHOICES = list(dict.fromkeys((facet, value) for row in ROWS for facet in facets.FACETS for value in facet.values(row)))
PLAIN = replace(made_up(4, often=0), outcome=Outcome.NOTHING_FOUND, kind=Kind.PHOTO, camera_matches=(), rarity=None)
PLAIN = replace(PLAIN, named_date="")


def catalogue_of(rows, **wanted):
    made = Catalogue()
    for row in rows:
        made.put(Entry.of(row))
    made.apply(Filter(**wanted))
    return made


def variants(*changes):
    rows = [replace(PLAIN, id=number, **each) for number, each in enumerate(changes, 1)]
    return [replace(row, answers=answers_of(row)) for row in rows]


def ids(rows):
    return [row.id for row in rows]


@given(st.lists(st.sampled_from(CHOICES), max_size=5), st.sampled_from(["", "img", "WHATSAPP sent", "7"]))
def test_filters_combine_as_asking_each_row_would_also_after_rows_changed(choices, words):
    earlier = [replace(made_up(row.id + 100, often=0.2), id=row.id) for row in ROWS[:20]]
    catalogue = catalogue_of([*earlier, *ROWS], choices=tuple(choices), words=words)

    def passes(row, but=None):
        wanted = {
            facet: {value for each, value in choices if each is facet} for facet, _ in choices if facet is not but
        }
        found = all(word in Entry.of(row).searched for word in words.lower().split())
        return found and all(values & set(facet.values(row)) for facet, values in wanted.items())

    assert catalogue.listed(EXHIBIT) == list(filter(passes, ROWS))
    others = [row for row in ROWS if passes(row, but=facets.ORIGIN)]
    assert catalogue.counts(facets.ORIGIN, ["Like a camera"])["Like a camera"] == sum(
        "camera" in row.origins for row in others
    )


def test_findings_come_first_then_differences_then_generated_ones_then_leads_then_the_rest_each_by_rarity():
    found = {"outcome": Outcome.INCONSISTENT, "findings": 1}
    rows = variants(
        {"outcome": Outcome.PENDING},
        {"rarity": Rarity(900, 1000)},
        {"rarity": Rarity(200, 1000)},
        {"leads": 1, "rarity": Rarity(0, 40)},
        {"generator_pattern": True, "rarity": Rarity(950, 1000)},
        {"differs": True, "rarity": Rarity(700, 1000)},
        found | {"strength": 9.0, "rarity": Rarity(1, 2000)},
        found | {"strength": 1.5, "rarity": Rarity(0, 1000)},
        found | {"strength": 2.5, "rarity": Rarity(0, 1000)},
    )
    assert ids(catalogue_of(rows).listed(RARITY)) == [9, 8, 7, 6, 5, 4, 3, 2, 1]


def test_a_rarity_is_never_taken_further_than_what_was_counted():
    row = replace(PLAIN, rarity=Rarity(0, 300))
    assert list(facets.RARITY.values(row)) == ["1 in 100 or rarer", "1 in 20 or rarer"]


@pytest.mark.parametrize("column", range(len(COLUMNS)))
@pytest.mark.parametrize("descending", [False, True])
def test_every_column_sorts_with_its_empty_cells_last(column, descending):
    keys = [COLUMNS[column].order(row) for row in catalogue_of(ROWS).listed(column, descending)]
    filled = sorted((key for key in keys if key is not None), reverse=descending)
    assert keys == filled + [None] * (len(ROWS) - len(filled))


def test_names_sort_naturally():
    rows = variants({"name": "IMG_10.jpg"}, {"name": "img_9.jpg"})
    assert ids(catalogue_of(rows).listed(NUMBERS["Name"])) == [2, 1]


def test_a_stack_shows_the_version_that_sorts_first():
    rows = variants({"version_group": 1}, {"version_group": None}, {"version_group": 1, "findings": 1})
    assert ids(catalogue_of(rows).listed(RARITY, stacked=True)) == [3, 2]


def test_hiding_icons_hides_none_that_a_test_or_the_examiner_singled_out():
    reasons = {"findings": 1}, {"differs": True}, {"generator_pattern": True}, {"review": Review.FLAGGED}
    catalogue = catalogue_of(variants(*({"kind": Kind.ICON} | each for each in ({}, *reasons))), hide_icons=True)
    assert (ids(catalogue.listed(EXHIBIT)), catalogue.icons) == ([2, 3, 4, 5], 1)


def test_a_folder_holds_what_is_below_it_and_not_its_namesakes():
    rows = variants({"path": "a/b/c/x.jpg"}, {"path": "a/bc/x.jpg"}, {"path": "a/../x.jpg"}, {"path": "x.jpg"})
    catalogue = catalogue_of(rows, choices=((facets.FOLDER, "/a/b"),))
    assert ids(catalogue.listed(EXHIBIT)) == [1]
    assert catalogue.subfolders["/a"] == {"/a/b", "/a/bc", "/a/.."}


def test_a_path_of_thousands_of_parts_is_listed_under_its_first_ones():
    catalogue = catalogue_of(variants({"path": "a/" * 30_000 + "x.jpg"}), choices=((facets.FOLDER, "/a/a"),))
    assert (ids(catalogue.listed(EXHIBIT)), len(catalogue.values(facets.FOLDER))) == ([1], facets.MAX_DEPTH)


def test_a_period_goes_by_the_recorded_clock_and_nonsense_is_no_date():
    dates = "2024-05-31 23:59:59-08:00", "2024-06-01 00:00:00", "0000-00-00 00:00:00", "", "2024-05-01"
    may = np.datetime64("2024-05"), np.datetime64("2024-06")
    rows = variants(*({"date": date} for date in dates), {"date": "", "named_date": "2024-05-06"})
    catalogue = catalogue_of(rows, period=may)
    assert (ids(catalogue.listed(EXHIBIT)), len(catalogue.dates())) == ([1, 5, 6], 4)


@given(st.lists(st.datetimes(), min_size=1, max_size=20), st.integers(100, 400))
def test_the_timeline_counts_every_date_once_in_no_more_bars_than_fit(dates, most):
    moments = np.array(dates, "datetime64[s]")
    bars = Bars.over(moments.min(), moments.max(), most + 1)
    assert len(bars) <= most + 1
    counts = bars.count(moments)
    assert counts.sum() == len(dates)
    start, end = bars.period(0, 0)
    assert counts[0] == np.count_nonzero((moments >= start) & (moments < end)) > 0
    assert period_words((start, end))
