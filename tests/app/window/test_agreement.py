"""Badge, viewer, command line and report give one answer to each question, on a case that holds every state."""

import json
from dataclasses import replace

import pytest

from grainscope.case import Case, Judgement, Question, ReportChoices, RunQueue, State, add_files, open_items
from grainscope.case.cameras import fingerprints
from grainscope.case.exhibits import decoding_pool
from grainscope.case.versions import comparisons, links
from grainscope.case.versions.search import update_versions
from grainscope.model.outcome import Outcome
from grainscope.model.whole_picture import WholePicture
from grainscope.report import export_report
from grainscope_app.cli import main
from grainscope_app.window.triage.columns import COLUMNS, NUMBERS
from grainscope_app.window.versions.opening import opening
from tests import generated_pictures
from tests.app.window.driving import examine, settle, until
from tests.cases import DETAILS, rectangle, scripted_analysis, scripted_run, stored_run, with_leads
from tests.core.report.reading import needs_poppler, text_of
from tests.photo_files import encoded, exif, exif_with_thumbnail, picture, png_with
from tests.sensors import write_shots
from tests.shots import edited, file_of, resized, scene, shot

TITLES = dict(zip(Question, ("Altered?", "Versions", "Generated?", "History", "Camera"), strict=True))


def files():
    first, second = shot(scene(2), seed=2), shot(scene(1))
    return {
        "original.jpg": file_of(first),
        "sent.jpg": file_of(resized(edited(first), 0.8), 75),
        "source.jpg": file_of(second, 95),
        "stale.jpg": file_of(edited(second), 90, exif=exif_with_thumbnail(resized(second, 1 / 3))),
        "chat.jpg": generated_pictures.as_file(generated_pictures.screenshot(), 0.8, 70),
        "flagged.png": encoded(picture(1, (240, 320)), "PNG"),
        "lead.png": encoded(picture(2, (240, 320)), "PNG"),
        "declared.png": png_with(picture(3), parameters="a cat\nSteps: 20, Sampler: Euler, CFG scale: 7, Seed: 1"),
        "dated.tif": encoded(picture(4), "TIFF", exif=exif(DateTime="2024:05:06 07:08:09")),
        "broken.jpg": b"",
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("agreement")
    for name, data in files().items():
        (home / name).write_bytes(data)
    with Case.create(home / "case", DETAILS) as case:
        add_files(case, [*(home / name for name in files()), *write_shots(home, 1, [8]), *write_shots(home, 2, [8])])
        for exhibit in 1, 2, 3, 4:
            scripted_run(case, exhibit)
        queue = RunQueue(case)
        queue.add([5])
        queue.work()
        scripted_run(case, 6, rectangle(8, 8, 30, 30))
        analysis = with_leads(scripted_analysis(case, 7), rectangle(8, 8, 30, 30))
        stored_run(case, 7, replace(analysis, whole_picture=WholePicture(False, "It was not seen.")))
        update_versions(case)
        references = add_files(case, write_shots(home, 1, range(3)), reference="One").added
        fingerprints.match(case, fingerprints.enrol(case, "One", [each.id for each in references]), [10, 11, 12])
        comparisons.judge(case, links.Pair(4, 4, stale_key(case)), Judgement.CONFIRMED, "Plain to see.")
        case.reporting.set_opinion(2, "A first opinion.")
        case.verdicts.give(8, "1", "It says so itself.", Question.GENERATED)
        with pytest.MonkeyPatch.context() as patch:  # As when memory is short.
            patch.setattr(decoding_pool, "describe", lambda *_: None)
            (home / "unread.png").write_bytes(encoded(picture(5), "PNG"))
            add_files(case, [home / "unread.png"])
    return home / "case"


def stale_key(case):
    return next(each.pair.embedded for each in links.outcomes(case.ledger, [4]) if each.pair.embedded)


@pytest.fixture(scope="module")
def rows(folder):
    with Case.open(folder, read_only=True) as case:
        return {row.name: row for row in case.triage()}


@needs_poppler
def test_badge_viewer_command_line_and_report_agree(folder, rows, window, capsys, tmp_path):
    states = {(question, answer.state) for row in rows.values() for question, answer in row.answers.items()}
    assert states == {(question, state) for question in Question for state in State}
    assert main(["case", "list", str(folder), "--json"]) == 0
    listed = {each["name"]: each["answers"] for each in json.loads(capsys.readouterr().out)}
    with Case.open(folder, read_only=True) as case:
        export_report(case, tmp_path / "report.pdf", ReportChoices(pictures=False))
    printed = text_of(tmp_path / "report.pdf").replace(" ", "")
    window.open_paths([folder])
    until(lambda: window.session.opened)
    settle(window)
    for name, row in rows.items():
        assert main(["case", "show", str(folder), row.label]) == 0
        shown, page = capsys.readouterr().out, examine(window, name)
        for question, answer in row.answers.items():
            assert (listed[name][question]["state"], listed[name][question]["statement"]) == (
                answer.state,
                answer.statement,
            )
            assert f"{question.words} {answer.brief}. {answer.statement}" in shown
            assert (
                COLUMNS[NUMBERS[TITLES[question]]].lines(window.workspace.exhibits.rows[row.id])[0][0].text
                == answer.brief
            )
            assert page.findings.answers.views[question].statement.text() == answer.statement
            assert answer.first.sentence.replace(" ", "") in printed
        assert page.findings.outcome.text() == page.glance.answers[0].line[0].text == row.answers["altered"].brief
    assert "appearsnearerthesource:itholds" not in printed.partition("insideE4")[2][:400]
    assert "Unnamedexaminer" not in printed
    assert "StrongsupportforgenerationbysoftwareItsayssoitself." in printed
    with Case.open(folder, read_only=True) as case:
        assert opening(case, [4], window.workspace.exhibits).pair == links.Pair(3, 4)


def test_a_difference_is_found_on_both_sides_though_the_tests_found_nothing(rows):
    for name, other in {"sent.jpg": "E1", "original.jpg": "E2"}.items():
        altered = rows[name].answers["altered"]
        assert (rows[name].outcome, altered.state, altered.brief) == (
            Outcome.NOTHING_FOUND,
            "found",
            f"Differs from {other}",
        )
        assert "does not show which of the two was changed" in altered.statement


def test_a_stale_thumbnail_is_the_earlier_picture_and_one_difference_has_one_judgement(folder, rows):
    differences = [each for each in rows["stale.jpg"].answers["altered"].points if each.topic == "difference"]
    assert [each.sentence for each in differences] == [
        "Its content differs from E3 in 1 region, which the examiner confirmed."
    ]
    with Case.open(folder, read_only=True) as case:
        pair = links.Pair(4, 4, stale_key(case))
        assert comparisons.with_traces(case, pair, comparisons.recorded(case, pair).comparison).nearer == "reference"
        assert {each.key: each.exhibits for each in open_items(case)}["unjudged_difference"] == (2,)


def test_the_share_of_edits_found_is_that_of_the_tests_that_applied(folder, rows):
    with Case.open(folder, read_only=True) as case:
        standing = case.runs.standing(1)
    by_cfa, by_all = (standing.rates.lookup(standing.condition, test).detections for test in ("cfa", None))
    assert rows["original.jpg"].edits_found == by_cfa != by_all


def test_what_could_not_be_tested_is_not_called_negative(rows):
    assert rows["chat.jpg"].answers["altered"].state == "not_testable"
    assert rows["broken.jpg"].answers["camera"].brief == "Not testable"
    assert rows["original.jpg"].answers["generated"].state == "not_testable"


def test_a_library_s_file_is_not_put_down_to_a_messenger(rows):
    assert rows["sent.jpg"].answers["history"].brief == "Saved by a common program library"


def test_the_log_names_the_examiner_from_the_start_and_calls_nothing_new_revised(folder):
    with Case.open(folder, read_only=True) as case:
        entries = case.log.entries()
    assert entries[0].who.startswith(DETAILS.examiner)
    assert "Opinion on E2 written" in [each.summary for each in entries]
