import csv
import json

import pytest

from grainscope.case import CaseError, export_triage, triage_csv, triage_json
from tests.cases import new_case, rectangle, scripted_analysis, scripted_run, stored_run, with_leads


def test_exports_hold_the_outcome_and_keep_names_as_text(tmp_path):
    with new_case(tmp_path, ("=1+1.png", "@照片\u202e.png")) as case:
        scripted_run(case, 1, rectangle(8, 8, 30, 30))
        for name in ("list.csv", "list.JSON"):
            export_triage(case, case.triage(), tmp_path / name)
        assert case.log.entries()[-1].action == "export"
    with (tmp_path / "list.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)] == ["'=1+1.png", "'@照片[U+202E].png"]
    first, second = json.loads((tmp_path / "list.JSON").read_bytes())
    assert (first["name"], first["outcome"], second["outcome"]) == ("=1+1.png", "inconsistent", "pending")
    assert (first["strength"], first["tests_applied"], first["tests_tried"]) == (2.5, 1, 2)


def test_the_released_columns_keep_their_places_and_the_new_ones_follow(tmp_path):
    released = (
        "label name sha256 size outcome reason tests_applied tests_tried findings strength strongest condition camera "
        "software date format width height duplicate_of review tags observations credentials notes"
    )
    with new_case(tmp_path, ("one.png",)) as case:
        analysis = with_leads(scripted_analysis(case, 1, ()), rectangle(8, 8, 30, 30))
        stored_run(case, 1, analysis)
        case.verdicts.give(1, "Inconclusive", "")
        headings, values = csv.reader(triage_csv(case.triage()).splitlines())
        (row,) = json.loads(triage_json(case.triage()))
    assert " ".join(headings).startswith(released)
    assert [*headings[:-10], "answers"] == list(row)
    assert values[-10:-8] == [row["answers"]["altered"][part] for part in ("state", "statement")]
    assert len(values) == len(headings)
    assert (row["outcome"], row["leads"], row["verdict"]) == ("nothing_found", 1, "Inconclusive")
    assert (row["rarity"], row["rarity_photos"]) == (0.02, 1000)
    assert str(tmp_path) not in row["path"]


def test_an_export_never_replaces_evidence(case, tmp_path):
    for target in (case.exhibits.path(1), case.folder / "case.sqlite", tmp_path / "photos/one.png"):
        before = target.read_bytes()
        with pytest.raises(CaseError, match="another place"):
            export_triage(case, case.triage(), target)
        assert target.read_bytes() == before
