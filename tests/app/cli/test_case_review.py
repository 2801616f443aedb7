import json
import shutil

import pytest

from grainscope_app.cli import main
from tests.cases import REVIEWER, new_case, rectangle, scripted_analysis, stored_run, with_leads


@pytest.fixture
def folder(tmp_path):
    with new_case(tmp_path) as case:
        copied = scripted_analysis(case, 1, [rectangle(8, 8, 30, 30)], linked=rectangle(60, 40, 30, 30))
        stored_run(case, 1, with_leads(copied, rectangle(90, 4, 20, 20)))
    return case.folder


@pytest.fixture
def run(capsys):
    def command(name, *arguments, status=0):
        assert main(["case", name, *map(str, arguments)]) == status
        return "".join(capsys.readouterr())

    return command


def test_an_examiner_and_a_reviewer_on_a_copy_disagree(folder, run, tmp_path):
    run("judge", folder, "E1", "a", "confirmed", "A cut edge.")
    run("swap", folder, "E1", "A", "It covers the fence.")
    assert "X1" in run("adopt", folder, "E1", "L1", "No grain.")
    assert "X2" in run("adopt", folder, "one.png", "4,60,10,10", "No shadow.")
    assert "Strong support for alteration" in run("verdict", folder, "E1", "1", "The car was added.")
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert "not among the people" in run("review", copy, "E1", "agree", "--as", REVIEWER, status=1)
    run("people", copy, "--add", REVIEWER)
    run("review", copy, "E1", "disagree", "It may be a reflection.", "--as", REVIEWER)
    for region in ("A", "X1"):
        run("review", copy, "E1", "agree", "--region", region, "--as", REVIEWER)
    assert "has not been reviewed: E1" in run("sign-off", copy, "--as", REVIEWER)
    assert f"Took in 5 records by {REVIEWER}." in run("take-review", folder, copy)
    shown = run("show", folder, "E1").splitlines()
    assert shown[1].startswith("  Was it altered? Inconsistent. The tests flagged 1 region")
    assert shown[5:7] == [
        "    Verdict of Demo examiner: Strong support for alteration. The car was added.",
        "    Demo reviewer disagrees. It may be a reflection.",
    ]
    assert shown[-9:] == [
        "  Region A (run 1) at 60,40,30,30: This region matches the one linked to it. "
        "The test could not tell which is the copy; the examiner takes this one for it.",
        "    Copy named by Demo examiner: It covers the fence.",
        "    Confirmed by Demo examiner: A cut edge.",
        "    Demo reviewer agrees.",
        "  Lead L1 (run 1) at 90,4,20,20: This region has less noise.",
        "    20 of 1,000 untouched photos in a like condition showed anything as strong.",
        "  Finding X1 of Demo examiner at 90,4,20,20: No grain.",
        "    Demo reviewer agrees.",
        "  Finding X2 of Demo examiner at 4,60,10,10: No shadow.",
    ]
    assert {item["key"]: item["exhibits"] for item in json.loads(run("status", folder, "--json"))}["disagreed"] == [
        "E1"
    ]
    run("verify", folder)


def test_a_refused_adoption_leaves_no_drawn_region(folder, run):
    before = run("log", folder)
    assert "reason" in run("adopt", folder, "E1", "4,60,10,10", status=1)
    assert "outside" in run("adopt", folder, "E1", "4,60,1000,10", "Why", status=2)
    assert run("log", folder) == before


def test_the_scale_can_be_replaced(folder, run, tmp_path):
    (tmp_path / "scale.txt").write_text("Verändert\nOffen\n", "utf-8")
    assert run("scale", folder, tmp_path / "scale.txt") == "1  Verändert\n2  Offen\n"
    assert "Offen" in run("verdict", folder, "E1,E2", "offen")
    assert "no verdict" in run("verdict", folder, "E2", "--withdraw")
