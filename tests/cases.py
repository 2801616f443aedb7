"""Small cases for tests of the case, the report and their views."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
from PIL import Image

from grainscope.analysis import Analysis, Outcome, Settings
from grainscope.case import Case, Details, Person, Role, add_files
from grainscope.case.storage.format_1 import WORDED_RESULT
from grainscope.model.blockmap import BlockMap
from grainscope.model.condition import Condition
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outline import Outline
from grainscope.model.rarity import Rarity
from grainscope.model.result import Result
from grainscope.runtime.version import versions
from grainscope.selftest import casework

DETAILS = Details("2026/17", "A test case", "Demo laboratory", "Demo examiner")
REVIEWER = "Demo reviewer"
DECIDING = LayerSpec("scripted", "Scripted statistic", "Low where the scripted region lies.", "score")


def write_photo(path, seed=0, shape=(96, 128), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(60, 200, (*shape, 3), np.uint8)).save(path, **options)
    return path


def new_case(folder, names=("one.png", "two.png"), shape=(96, 128)):
    """An open case in `folder/case`, with photos from `folder/photos`."""
    case = Case.create(folder / "case", DETAILS)
    add_files(case, [write_photo(folder / "photos" / name, seed, shape) for seed, name in enumerate(names)])
    return case


def rectangle(left, top, width, height):
    return Outline.of(np.ones((height, width), bool), top, left)


def scripted_analysis(case, exhibit, regions=(), linked=None, settings=None):
    """A result with these outlines as findings, so that a test does not depend on what the detectors find."""
    description = case.exhibits.description(exhibit)
    statistic = np.full((description.height, description.width), 230, np.uint8)
    for outline in regions:
        outline.paint(statistic, 50)
    layer = Layer(DECIDING, BlockMap((statistic[::8, ::8] / 255).astype(np.float16), 8))
    findings = tuple(
        Finding(
            outline,
            "colour-filter pattern",
            "In this region the camera's colour-filter pattern is absent.",
            2.5,
            DECIDING.key,
            ("A date stamp.", "Blur added by the camera."),
            linked,
            linked is not None,
            "cfa",
            chr(65 + index),
            ("cfa",),
        )
        for index, outline in enumerate(regions)
    )
    outcome = Outcome.INCONSISTENT if findings else Outcome.NOTHING_FOUND
    return Analysis(
        outcome,
        "A scripted result.",
        settings or Settings(),
        versions(),
        case.exhibits.get(exhibit).sha256,
        description.width,
        description.height,
        description.bit_depth,
        description.format,
        condition=Condition.NEVER_COMPRESSED,
        detectors={
            "cfa": Result(outcome, "The pattern is present.", findings, (layer,)),
            "jpeg": Result(Outcome.NOT_TESTABLE, "The photo has no JPEG past."),
        },
        findings=findings,
        score=BlockMap(1 - layer.map.values, 8),
    )


def scripted_run(case, exhibit, *regions, **more):
    return stored_run(case, exhibit, scripted_analysis(case, exhibit, regions, **more))


def tamper(folder, sql):
    with closing(sqlite3.connect(folder / "case.sqlite")) as database, database:
        assert database.execute(sql).rowcount != 0


def flip_a_byte(path, position=None):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 if position is None else position] ^= 1
    path.chmod(0o644)
    path.write_bytes(data)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_key(path, password, days=30):
    return casework.write_key(path, password, "Demo examiner", days)


def stored_run(case, exhibit, analysis):
    return case.runs.finish(case.runs.begin(exhibit, analysis.settings, analysis.versions, False), analysis)


def with_leads(analysis, *regions):
    """The same result, with these outlines as leads."""
    leads = tuple(
        Finding(outline, "noise", "This region has less noise.", 0.7, DECIDING.key, ("Blur.",), rarity=Rarity(20, 1000))
        for outline in regions
    )
    named = (replace(lead, detector="cfa", label=f"L{number}") for number, lead in enumerate(leads, 1))
    return replace(analysis, leads=tuple(named), rarity=analysis.rarity or Rarity(20, 1000))


def as_reviewer(case, name=REVIEWER):
    case.people.add(Person(name, Role.REVIEWER))
    case.people.work_as(name)
    return case


def format_1_match(case, exhibit, title, statement, facts):
    """A camera match as release 0.1.0 kept it, in words."""
    body = {"kind": "match", "title": title, "statement": statement, "rows": [], "caveat": "", "facts": facts}
    case.records.add(WORDED_RESULT, body, title, exhibit=exhibit)
