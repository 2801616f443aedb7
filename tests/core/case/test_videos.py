"""Videos in a case: their answers, versions, stills, judgements, replay and report."""

import json
import shutil

import cv2
import pytest

from grainscope.case import Case, CaseError, Judgement, Question, State, Weight, add_files, open_items
from grainscope.case.examinations.registry import follow_up
from grainscope.case.exhibits.carried_pictures import FRAME, add_frame, frames_taken
from grainscope.case.handover.checking import check_case
from grainscope.case.videos.judgements import judge, named, places
from grainscope.case.videos.links import video_links
from grainscope.report import export_report
from grainscope_app.cli import main
from tests.cases import DETAILS, REVIEWER
from tests.clips import clip, footage, remuxed
from tests.container_files import video_file
from tests.core.report.reading import needs_poppler, text_of

SOURCE, CUT, REWRAPPED, TRIMMED, OTHER, STILL = range(1, 7)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder, frames = tmp_path_factory.mktemp("videos"), footage()
    files = {
        "source.mp4": (source := clip(frames)),
        "cut.mp4": clip(frames[:40] + frames[70:], crf="26"),
        "rewrapped.mkv": remuxed(source, "matroska"),
        "trimmed.mp4": remuxed(source, "mp4", skip=24),
        "other.mp4": clip(footage(path=1)),
        "still.jpg": cv2.imencode(".jpg", frames[54][..., ::-1])[1].tobytes(),
    }
    for name, data in files.items():
        (folder / name).write_bytes(data)
    with Case.create(folder / "case", DETAILS) as case:
        for name in files:
            add_files(case, [folder / name])
        assert case.triage(CUT)[0].answers[Question.ALTERED].state is State.NOT_EXAMINED
        follow_up(case)
    return folder


@pytest.fixture
def case(made, tmp_path):
    with Case.open(shutil.copytree(made / "case", tmp_path / "case")) as case:
        yield case


def answer(case, exhibit, question):
    return case.triage(exhibit)[0].answers[question]


def test_versions_are_grouped_with_their_spans_and_another_recording_is_not(case):
    assert [row.version_group for row in case.triage()][:5] == [SOURCE] * 4 + [None]
    assert "lacks frames 41 to 70 (0:01.600 to 0:02.760) of E1" in answer(case, CUT, Question.ALTERED).statement
    assert "only the container differs" in answer(case, REWRAPPED, Question.VERSION).statement
    assert "covers frames 25 to 100" in answer(case, TRIMMED, Question.VERSION).statement
    assert "frame 55 of E1" in answer(case, STILL, Question.VERSION).statement
    assert answer(case, OTHER, Question.VERSION).state is State.NOTHING_FOUND


def test_a_source_that_runs_on_smoothly_is_not_called_altered(case):
    assert [answer(case, each, Question.ALTERED).state for each in (SOURCE, CUT)] == [State.NOTHING_FOUND, State.FOUND]
    assert answer(case, SOURCE, Question.VERSION).brief == "Source of E2"


def test_the_search_carries_on_and_does_nothing_twice(case, tmp_path):
    head = case.log.head()
    follow_up(case)
    assert case.log.head() == head
    (tmp_path / "late.mp4").write_bytes(clip(footage(path=1)[20:70]))
    add_files(case, [tmp_path / "late.mp4"])
    follow_up(case)
    assert [(each.source, each.placement.covered) for each in video_links(case) if each.version == 7] == [
        (OTHER, (21, 70))
    ]


def test_hidden_frames_are_reported_taken_out_and_replayed(case):
    assert "24 frames (0.96 s) that players do not show" in answer(case, TRIMMED, Question.HISTORY).statement
    hidden, same = add_frame(case, TRIMMED, 7, hidden=True), add_frame(case, SOURCE, 7)
    assert (case.exhibits.photo(hidden.id).pixels == case.exhibits.photo(same.id).pixels).all()
    assert (frames_taken(case, TRIMMED), frames_taken(case, TRIMMED, hidden=True)) == ({}, {7: hidden.id})
    check = check_case(case, with_replay=True)
    assert check.holds
    assert [each.statement.endswith("reproduced.") for each in check.replayed] == [True] * (5 + 3 + 1 + 2)


def test_a_ten_bit_frame_from_the_released_method_is_marked(case, tmp_path):
    (tmp_path / "deep.mp4").write_bytes(video_file(codec="libx264", pixel_format="yuv420p10le"))
    add_files(case, [tmp_path / "deep.mp4"])
    deep, plain = add_frame(case, 7, 1), add_frame(case, SOURCE, 1)
    assert not case.triage(deep.id)[0].corrected
    for record in case.records.all(FRAME):
        facts = {name: record.facts[name] for name in ("video", "number", "versions")}
        case.records.add(FRAME, facts, "As released", exhibit=record.exhibit, key=record.key)
    assert [case.triage(each.id)[0].corrected for each in (deep, plain)] == [True, False]
    assert "method since corrected" in answer(case, deep.id, Question.HISTORY).statement
    assert frames_taken(case, 7) == {}


def test_a_difference_and_a_lead_are_judged(case):
    assert [(each.label, each.before, each.after) for each in places(case, CUT)] == [
        ("difference", 40, 41),
        ("lead-1", 40, 41),
    ]
    assert "unjudged_video" in [each.key for each in open_items(case)]
    with pytest.raises(CaseError, match="Give the reason"):
        judge(case, named(case, CUT, "difference"), Judgement.DISMISSED)
    judge(case, named(case, CUT, "difference"), Judgement.DISMISSED, "Shortened by the sender.")
    assert answer(case, CUT, Question.ALTERED).first.weight is Weight.NOTICE
    assert "unjudged_video" not in [each.key for each in open_items(case)]
    judge(case, named(case, CUT, "lead-1"), Judgement.CONFIRMED, "The ball leaps.")
    assert answer(case, CUT, Question.ALTERED).brief == "Examiner's finding"


@needs_poppler
def test_the_report_pictures_a_judged_and_reviewed_video_unless_something_is_redacted(made, tmp_path):
    folder = str(shutil.copytree(made / "case", tmp_path / "case"))
    assert main(["case", "judge", folder, "E2", "difference", "confirmed", "The ball leaps."]) == 0
    assert main(["case", "people", folder, "--add", REVIEWER]) == 0
    review = "E2", "disagree", "It bounced.", "--record", "video-judgement-1", "--as", REVIEWER
    assert main(["case", "review", folder, *review]) == 0
    with Case.open(folder) as case:
        export_report(case, tmp_path / "open.pdf")
        text = text_of(tmp_path / "open.pdf")
        assert all(
            each in text for each in ("E2, frame 41", "E1, frame 55", "The ball leaps.", "It bounced.", "Motion")
        )
        case.reporting.set_redactions(add_frame(case, CUT, 40).id, [(0, 0, 30, 30)])
        export_report(case, tmp_path / "redacted.pdf")
        text = text_of(tmp_path / "redacted.pdf")
        assert ("E2, frame 40" in text, "E2, frame 41" in text, "E1, frame 55" in text) == (True, False, False)


def test_inspect_and_compare_say_the_same_outside_a_case(made, case, tmp_path, capsys):
    assert (
        main(
            [
                "inspect",
                str(made / "trimmed.mp4"),
                str(made / "still.jpg"),
                str(made / "cut.mp4"),
                "--json",
                "--timeline",
            ]
        )
        == 0
    )
    trimmed, still, cut = json.loads(capsys.readouterr().out)
    assert (trimmed["kind"], still["kind"], trimmed["origins"]) == ("video", "photo", ["ffmpeg"])
    assert trimmed.keys() >= still.keys()
    for question in Question.ALTERED, Question.HISTORY:
        assert trimmed["answers"][question]["statement"] == answer(case, TRIMMED, question).statement
    assert [each["after"] for each in cut["timelines"][0]["leads"]] == [41]
    assert main(["compare", str(made / "source.mp4"), str(made / "cut.mp4"), "--out", str(tmp_path / "out")]) == 0
    result = json.loads((tmp_path / "out/result.json").read_bytes())
    assert (result["outcome"], result["missing"]) == ("differs", [[41, 70]])
