"""Rows such as a phone gives, made up without a case."""

import random
from dataclasses import replace
from datetime import datetime, timedelta

from grainscope.case import Answer, Point, Question, Review, ReviewState, State, TriageRow, Weight
from grainscope.intake.kinds import Kind
from grainscope.model.condition import Condition
from grainscope.model.outcome import Outcome
from grainscope.model.rarity import Rarity

FOLDERS = {
    "DCIM/Camera": "camera",
    "DCIM/Screenshots": "screenshot",
    "Android/media/com.whatsapp/WhatsApp/Media/WhatsApp Images": "whatsapp",
    "Android/media/com.whatsapp/WhatsApp/Media/WhatsApp Images/Sent": "whatsapp",
    "Pictures/Telegram": "telegram",
    "Download": "",
    "Android/data/app/res": "",
}


def made_up(number, thumbnails=(None,), often=0.03):
    chance = random.Random(number)

    def rarely(factor=1):
        return chance.random() < often * factor

    folder, origin = chance.choice(list(FOLDERS.items()))
    icon, name = folder.endswith("res"), f"IMG_{number * 7919 % 100003}.jpg"
    findings, leads, group = int(rarely(0.3)), int(rarely(2)), number // 3 + 1 if number // 3 % 4 == 0 else None
    outcome = chance.choice([Outcome.NOTHING_FOUND] * 8 + [Outcome.NOT_TESTABLE, Outcome.PENDING])
    outcome = Outcome.INCONSISTENT if findings else Outcome.NOTHING_FOUND if leads else outcome
    tested = outcome in (Outcome.INCONSISTENT, Outcome.NOTHING_FOUND)
    as_strong = chance.randrange(*(0, 2) if findings else (2, 60) if leads else (60, 1200))
    date = datetime(2021, 3, 1) + timedelta(days=chance.triangular(0, 1400, 1300))
    differs = bool(group) and number % 3 == 1 and rarely(8)
    observed = {"generated": "Declared as generated"} if rarely() else {}
    observed |= {"date_conflict": "Dates conflict"} if rarely(2) else {}
    row = TriageRow(
        id=number,
        label=f"E{number}",
        name=name,
        sha256=f"{chance.getrandbits(256):064x}",
        size=chance.randrange(10**6),
        outcome=outcome,
        reason="Made up.",
        run=number,
        tests_applied=3 * tested,
        tests_tried=4,
        findings=findings,
        strength=1 + chance.random() if findings else None,
        strongest="repeated pixels" * findings,
        condition=Condition.NEVER_COMPRESSED,
        camera="Google Pixel 7" if origin == "camera" else "",
        software="",
        date=date.isoformat(" ", "seconds") if origin in ("camera", "screenshot", "") and not icon else "",
        format="JPEG",
        width=640,
        height=480,
        duplicate_of="E1" if rarely() else "",
        review=Review.FLAGGED if rarely(2) else Review.UNREVIEWED,
        tags=("garden",) if rarely() else (),
        observations=tuple(observed.values()),
        credentials="",
        notes=int(rarely()),
        thumbnail=chance.choice(thumbnails),
        path=f"phone.zip/{folder}/{name}",
        named_date=f"{date:%Y-%m-%d}" if origin == "whatsapp" else "",
        kind=Kind.ICON if icon else Kind.VIDEO if rarely() else Kind.PHOTO,
        rarity=Rarity(as_strong, 1200) if tested else None,
        leads=leads,
        corrected=False,
        generator_pattern=True if rarely() else None,
        origins=(origin,) if origin else (),
        observation_keys=tuple(observed),
        version_group=group,
        version="" if not group else "source" if number % 3 == 0 else "differs" if differs else "same",
        compared_with=f"E{number // 3 * 3}" if group and number % 3 else "",
        differs=differs,
        camera_matches=("Seized phone",) if origin == "camera" else (),
        camera_compared=rarely(5),
        verdict="Strong support for alteration" if findings and rarely(10) else "",
        second_review=chance.choice(list(ReviewState)) if findings else None,
    )
    return replace(row, answers=answers_of(row))


def answers_of(row):
    found = {
        Question.ALTERED: [("Inconsistent", Weight.FINDING, "tests")] * row.findings
        + [("Differs from E1", Weight.FINDING, "difference")] * row.differs,
        Question.VERSION: [("Differs from E1", Weight.FINDING, "difference")] * row.differs,
        Question.GENERATED: [("Declared AI", Weight.SIGN, "declared")] * ("generated" in row.observation_keys)
        + [("AI pattern", Weight.SIGN, "pattern")] * bool(row.generator_pattern),
        Question.HISTORY: [
            ({"camera": "Like a camera"}.get(each, f"Like {each.capitalize()}"), Weight.FACT, "origin")
            for each in row.origins
        ]
        + [("Dates conflict", Weight.SIGN, "date_conflict")] * ("date_conflict" in row.observation_keys),
        Question.CAMERA: [(each, Weight.MATCH, "match") for each in row.camera_matches],
    }
    points = {
        question: [Point(question, State.FOUND, brief, "Made up.", "", weight, topic) for brief, weight, topic in said]
        for question, said in found.items()
    }
    state = State.NOTHING_FOUND if row.tests_applied else State.NOT_TESTABLE
    points[Question.ALTERED].append(Point(Question.ALTERED, state, row.outcome.words.capitalize(), "Made up."))
    return {question: Answer.of(question, own) for question, own in points.items()}
