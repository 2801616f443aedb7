"""What happened to a file, and when: its origin, dates and Content Credentials."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from grainscope.case.case import Case
from grainscope.case.examinations.answers import Point, Question, State, Weight
from grainscope.case.examinations.contract import Examination, Scope
from grainscope.case.exhibits.descriptions import Description
from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.records import Record
from grainscope.intake.kinds import Kind
from grainscope.photo.certificates import read_trust_list
from grainscope.photo.credentials import Credentials, CredentialState, read_credentials
from grainscope.photo.observations import CHANGED, TOPICS
from grainscope.photo.origin import names
from grainscope.photo.origin.matching import Origin
from grainscope.runtime.version import versions
from grainscope.runtime.work import Progress
from grainscope.video.rates import origin_rates

TRUST_LIST = "certificates.pem"
_CONFLICTS = ("cut_off", "date_conflict")
_NOT_HISTORY = ("generated", "no_camera")
"""A declaration answers another question, and most files on a phone name no camera."""
_SIGNED = CredentialState.UNKNOWN_SIGNER, CredentialState.TRUSTED
_LAST_WRITER = "That tells only of the last program to write it, and programs can write alike."


def _rates() -> str:
    from grainscope.photo.origin.rates import RATES

    return RATES


class History(Examination):
    key = "history"
    studies = ("origins",)

    def points(self, scope: Scope) -> Iterator[tuple[int, Point]]:
        checks = scope.records(TRUST_CHECK)
        for exhibit, description in scope.descriptions.items():
            point = partial(Point, Question.HISTORY, records=(("description", str(exhibit)),), rates=_rates)
            if check := next(map(TrustCheck.of, checks.get(exhibit, [])[::-1]), None):
                yield exhibit, check.point
            elif description.credentials_state in _SIGNED:
                sentence = "The file bears Content Credentials whose signature holds."
                caveat = "Anyone can sign a file under any name."
                yield exhibit, point(State.FOUND, "Signed", sentence, caveat, Weight.FACT, "signed")
            yield from ((exhibit, each) for each in of_file(description, (("description", str(exhibit)),)))


def of_file(description: Description, records: tuple[tuple[str, str], ...] = ()) -> Iterator[Point]:
    """Say what a file shows by itself, whether in a case or not."""
    rates = origin_rates if description.kind is Kind.VIDEO else _rates
    point = partial(Point, Question.HISTORY, records=records, rates=rates)
    if description.problem:
        yield point(State.NOT_TESTABLE, "Not testable", "The file could not be read.")
        return
    for each in description.observed:
        if each.key not in _NOT_HISTORY:
            weight = Weight.SIGN if each.key in _CONFLICTS or each.title == CHANGED else Weight.NOTICE
            sentence, *reasons = re.split(r"(?<=\.) (?=[A-Z])", each.statement)
            caveat = reasons[0] if len(reasons) == 1 else "That can have innocent causes."
            yield point(State.FOUND, TOPICS.get(each.key, each.title), sentence, caveat, weight, each.key)
    origin = description.origins[0] if description.origins else None
    dated = f", and records the time as {description.date}" * bool(description.date)
    if origin and origin.key != "camera":
        sentence = f"The file is built {_how(origin)}{dated}."
        weight = Weight.FACT if (brief := origin_brief(origin)).startswith("Like") else Weight.PLAIN
        yield point(State.FOUND, brief, sentence, _LAST_WRITER, weight, "origin")
    elif origin:
        sentence, caveat = f"The file is built {origin.words}{dated}.", "Anyone can change what a file records."
        yield point(State.NOTHING_FOUND, origin_brief(origin), sentence, caveat, topic="origin")
    elif description.date or description.camera:
        recorded = f"the time as {description.date}" if description.date else f"the camera as {description.camera}"
        sentence = f"The metadata records {recorded}, and nothing in the file conflicts with that."
        yield point(State.NOTHING_FOUND, "Nothing found", sentence, "Anyone can change what a file records.")
    else:
        sentence = "The file records no camera or time, and is built like no known program's."
        yield point(State.NOT_TESTABLE, "Not testable", sentence)


def origin_brief(origin: Origin) -> str:
    """A badge that names a program only where the whole sentence does so without reserve."""
    kind, name = names.kind_of(origin.key), names.label(origin.key)
    if kind is names.Kind.LIBRARY:
        return "Saved by a common program library"
    if origin.words.startswith("close to") or origin.words.endswith("other programs can"):
        return "Origin uncertain"
    return {"camera": "Like a camera's file", "screenshot": "Like a screenshot"}.get(origin.key, f"Like {name}")


def _how(origin: Origin) -> str:
    if names.kind_of(origin.key) is names.Kind.LIBRARY:
        return f"as a common program library writes ({names.label(origin.key)})"
    return origin.words


@dataclass(frozen=True)
class TrustCheck:
    """An exhibit's Content Credentials, checked against a list of trusted signers that the case keeps."""

    key: str
    credentials: Credentials
    trust_list: str
    sha256: str
    """Of the list's file as it was supplied."""

    @classmethod
    def of(cls, record: Record) -> "TrustCheck":
        facts = record.facts["credentials"]
        credentials = Credentials(**facts | {"state": CredentialState(facts["state"])})
        return cls(record.key, credentials, record.facts["trust_list"], record.facts["sha256"])

    @property
    def rows(self) -> list[tuple[str, str]]:
        return [*self.credentials.facts, ("Trust list", self.trust_list), ("Its SHA-256", self.sha256)]

    @property
    def point(self) -> Point:
        trusted = self.credentials.state is CredentialState.TRUSTED
        sentence = f"Against the examiner's trust list, its Content Credentials are: {self.credentials.words}."
        caveat = "A signature does not show that the scene was real."
        said = "Trusted signer" if trusted else "Signer not trusted", sentence, caveat, Weight.NOTICE, "signed"
        return Point(Question.HISTORY, State.FOUND, *said, records=((TRUST_CHECK, self.key),))


def check_against(case: Case, exhibit: int, trust_list: Path) -> TrustCheck:
    """Check an exhibit's Content Credentials against the certificates in a PEM file, and record that with them."""
    certificates, sha256 = read_trust_list(trust_list), hashlib.sha256(trust_list.read_bytes()).hexdigest()
    found = read_credentials(case.exhibits.data(exhibit), trust_list=certificates)
    facts = {"credentials": asdict(found), "trust_list": trust_list.name, "sha256": sha256, "versions": versions()}
    summary = f"Content Credentials of {case.exhibits.get(exhibit).label} checked against a trust list: {found.words}"
    files = {TRUST_LIST: certificates.encode()}
    return TrustCheck.of(
        case.records.add(TRUST_CHECK, facts, summary, exhibit=exhibit, key=f"{exhibit}/{sha256}", files=files)
    )


def trust_checks(case: Case, exhibit: int) -> list[TrustCheck]:
    return [TrustCheck.of(each) for each in case.records.all(TRUST_CHECK, exhibit)]


def _replay_check(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    then, certificates = TrustCheck.of(record).credentials, case.records.read(record, TRUST_LIST).decode()
    now = read_credentials(case.exhibits.data(record.exhibit or 0), trust_list=certificates)
    if now.words != then.words:
        yield f"They were “{then.words}”, and are now “{now.words}”."


TRUST_CHECK = declare("trust_check", RecordKind("a check against a trust list", replay=_replay_check, disputable=True))
