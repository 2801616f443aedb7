"""`GRAINSCOPE_KILL_MOMENTS=100 pytest tests/core/case/test_crashes.py` is the full test."""

import hashlib
import multiprocessing
import os
import random
import re
import shutil
import sys
from pathlib import Path

import pytest

from grainscope.case import Case, RunStatus, Subject
from grainscope.case.handover.bag import unpack
from grainscope.case.handover.checking import check_path
from grainscope.case.handover.verification import verify
from grainscope_app.cli import main
from tests.cases import REVIEWER, as_reviewer, new_case, rectangle, scripted_run, write_photo
from tests.core.case.victim import killed_by_one_photo, killed_while_packing, killed_while_writing

MOMENTS = int(os.environ.get("GRAINSCOPE_KILL_MOMENTS", "3"))
PHASES = ("add", "run", "report")
QUICK = ("--detectors", "park")

processes = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
processes.set_forkserver_preload(["grainscope.report", "grainscope_app.cli", "grainscope.methods.comparison.park"])


def in_a_process(target, *arguments):
    process = processes.Process(target=target, args=arguments)
    process.start()
    process.join()
    return process.exitcode


def command(phase, folder, photos):
    options = {"add": [photos], "run": QUICK, "report": ["--out", folder.parent / "report.pdf", "--no-pictures"]}
    return ["case", phase, str(folder), *map(str, options[phase])]


@pytest.fixture(scope="module")
def rehearsal(tmp_path_factory):
    """The photos and, for each phase, the case before it and the number of writes in it."""
    root = tmp_path_factory.mktemp("rehearsal")
    for seed in range(4):
        write_photo(root / f"photos/{seed}.png", seed)
    Case.create(root / "case").close()
    phases = {}
    for phase in PHASES:
        before = shutil.copytree(root / "case", root / f"before-{phase}")
        assert (
            in_a_process(killed_while_writing, command(phase, root / "case", root / "photos"), root / "out", 0, 0) == 0
        )
        phases[phase] = before, int((root / "out").read_text().split()[-1])
    return root / "photos", phases


@pytest.mark.parametrize("moment", range(MOMENTS))
def test_a_kill_loses_nothing_that_was_acknowledged(rehearsal, tmp_path, moment):
    photos, phases = rehearsal
    phase, chance = PHASES[moment % 3], random.Random(moment)
    before, steps = phases[phase]
    folder = shutil.copytree(before, tmp_path / "case")
    with Case.open(before, read_only=True) as case:
        earlier = case.log.head()[1]
    first = steps - 8 if phase == "report" and moment % 2 else 1  # A report's own writes all come at its end.
    step, delay = chance.randint(first, steps), 10 ** chance.uniform(-4.5, -2)
    ending = in_a_process(killed_while_writing, command(phase, folder, photos), tmp_path / "out", step, delay)
    assert ending not in (0, 1), "it ended by itself"

    assert main(["case", "verify", str(folder), "--log-hash", earlier]) == 0
    assert not check_path(folder).integrity.remarks
    acknowledged = (tmp_path / "out").read_text()
    with Case.open(folder) as case:
        rows = {row.label: row for row in case.triage()}
        for label, sha256 in re.findall(r"^(E\d)  (\w{64})", acknowledged, re.MULTILINE):
            assert rows[label].sha256 == sha256
        for label in re.findall(r"^(E\d) \(", acknowledged, re.MULTILINE):
            assert rows[label].run is not None
        if (tmp_path / "report.pdf").exists():
            assert (
                hashlib.sha256((tmp_path / "report.pdf").read_bytes()).hexdigest() == case.reporting.issued()[0].sha256
            )

    assert main(command("add", folder, photos)) == main(command("run", folder, photos)) == 0
    with Case.open(folder) as case:
        assert [(row.outcome, row.thumbnail is not None) for row in case.triage()] == [("uncalibrated", True)] * 4
        assert sum(run.status is RunStatus.FINISHED for run in case.runs.all()) == 4
        assert verify(case).summary.startswith("Unchanged")


def test_a_photo_that_twice_ends_the_program_is_set_aside_until_retry(rehearsal, tmp_path, capsys):
    photos, phases = rehearsal
    folder = shutil.copytree(phases["run"][0], tmp_path / "case")
    run = [*command("run", folder, photos), "--jobs", "2"]
    deadly = hashlib.sha256((photos / "1.png").read_bytes()).hexdigest()
    assert all(in_a_process(killed_by_one_photo, run, deadly) not in (0, 1) for _ in range(3))
    assert main(run) == 1
    assert "E2 (1.png): Set aside" in capsys.readouterr().err
    with Case.open(folder) as case:
        assert [row.outcome for row in case.triage()] == ["uncalibrated", "failed", "uncalibrated", "uncalibrated"]
    assert main([*run, "--retry"]) == 0
    assert "E2 (1.png), by the tests: uncalibrated" in capsys.readouterr().out


@pytest.fixture(scope="module")
def casework(tmp_path_factory):
    """For each later step: the case before it, its command, its number of writes, and the entries that it adds."""
    root = tmp_path_factory.mktemp("casework")
    with new_case(root) as case:
        scripted_run(case, 1, rectangle(8, 8, 30, 30), linked=rectangle(60, 40, 30, 30))
        case.verdicts.give(1, "1")
        as_reviewer(case)
    with Case.open(shutil.copytree(case.folder, root / "copy")) as copy:
        as_reviewer(copy).reviews.give(Subject.verdict(1), False, "A reflection.")
        copy.reviews.sign_off()
    old = unpack(Path(__file__).parents[2] / "fixtures/case-format-1.zip", root / "old") / "data"
    steps = []
    for before, name, *options in (
        (old, "verdict", "E1,E2", "1", "With the migration."),
        (case.folder, "take-review", str(copy.folder)),
        (case.folder, "adopt", "E1", "4,4,20,20", "No shadow."),
        (case.folder, "swap", "E1", "A", "It covers the fence."),
        (case.folder, "review", "E1", "agree", "--as", REVIEWER),
        (case.folder, "sign-off", "--as", REVIEWER),
    ):
        trial = shutil.copytree(before, root / name)
        assert in_a_process(killed_while_writing, ["case", name, str(trial), *options], root / "out", 0, 0) == 0
        steps.append((before, name, options, int((root / "out").read_text().split()[-1]), actions(trial)))
    return steps


def actions(folder):
    with Case.open(folder, read_only=True) as case:
        return [entry.action for entry in case.log.entries()]


@pytest.mark.parametrize("moment", range(max(6, MOMENTS)))
def test_a_kill_leaves_a_judgement_or_a_review_whole_or_not_there(casework, tmp_path, moment):
    before, name, options, steps, finished = casework[moment % len(casework)]
    folder, chance = shutil.copytree(before, tmp_path / "case"), random.Random(moment)
    arguments = ["case", name, str(folder), *options]
    step, delay = chance.randint(steps - 1, steps), 10 ** chance.uniform(-4.5, -2)
    assert in_a_process(killed_while_writing, arguments, tmp_path / "out", step, delay) not in (0, 1)
    assert check_path(folder).integrity.summary.startswith("Unchanged")
    if actions(folder) != finished:
        assert (actions(folder), (tmp_path / "out").read_text()) == (actions(before), "")
        assert main(arguments) == 0
        assert actions(folder) == finished


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no file that vanishes unless it is given a name.")
def test_a_kill_while_packing_leaves_nothing_beside_the_bag(casework, tmp_path):
    folder = shutil.copytree(casework[1][0], tmp_path / "case")
    (out := tmp_path / "stick").mkdir()
    assert in_a_process(killed_while_packing, ["case", "pack", str(folder), "--out", str(out / "bag.zip")]) not in (
        0,
        1,
    )
    assert list(out.iterdir()) == []
