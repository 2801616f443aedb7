import csv
import json

import pytest

from grainscope.case import CaseError, export_triage
from tests.cases import new_case, rectangle, scripted_run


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


def test_an_export_never_replaces_evidence(case, tmp_path):
    for target in (case.exhibits.path(1), case.folder / "case.sqlite", tmp_path / "photos/one.png"):
        before = target.read_bytes()
        with pytest.raises(CaseError, match="another place"):
            export_triage(case, case.triage(), target)
        assert target.read_bytes() == before
