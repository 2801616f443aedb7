"""Describing exhibits anew after Grainscope has learnt to read more, and making exhibits of what a file carries."""

from collections.abc import Iterable
from dataclasses import asdict

from grainscope.case.case import Case
from grainscope.case.errors import CaseError
from grainscope.case.exhibits.carried_pictures import add_taken_out
from grainscope.case.exhibits.descriptions import READER, Description, describe
from grainscope.case.exhibits.register import Exhibit
from grainscope.case.runs.register import RunStatus
from grainscope.case.storage.ledger import as_json, from_json
from grainscope.case.storage.schema import LATEST_DESCRIPTION
from grainscope.photo.carried import carried
from grainscope.runtime.work import Progress, unwatched


def outdated(case: Case) -> list[int]:
    """The exhibits whose description was made by an earlier reader."""
    sql = f"""SELECT exhibits.id FROM exhibits JOIN descriptions ON descriptions.id = ({LATEST_DESCRIPTION})
        WHERE coalesce(json_extract(body, '$.reader'), 1) < ? ORDER BY exhibits.id"""
    return [row[0] for row in case.ledger.query(sql, [READER])]


def describe_anew(case: Case, exhibits: Iterable[int] | None = None, progress: Progress = unwatched) -> list[int]:
    """Read these originals again, by default the outdated ones. Returns those whose description changed.

    The earlier descriptions stay in the case. Raises `Altered` if an original has changed.
    """
    chosen, changed = outdated(case) if exhibits is None else list(exhibits), []
    for done, number in enumerate(chosen):
        progress(done / len(chosen))
        run = case.runs.current(number)
        if run and run.status is RunStatus.SET_ASIDE:  # Decoding it has taken the program down.
            continue
        case.exhibits.check(number)
        exhibit, before = case.exhibits.get(number), case.exhibits.description(number)
        found = describe(exhibit.name, exhibit.modified, case.exhibits.path(number), case.exhibits.is_inverted(number))
        if found and found.description != before and not (found.description.problem and before and before.width):
            thumbnail = found.thumbnail and case.ledger.store.put_all("thumbnails", [(".jpg", found.thumbnail)])[0]
            values = {"exhibit": number, "thumbnail_file": thumbnail, "body": as_json(asdict(found.description))}
            case.ledger.append("descriptions", values, "description", f"{exhibit.label} described anew")
            changed.append(number)
    return changed


def descriptions_of(case: Case, exhibit: int) -> list[Description]:
    """Oldest first. The last is in force."""
    rows = case.ledger.query("SELECT body FROM descriptions WHERE exhibit = ? ORDER BY id", [exhibit])
    return [Description.from_json(from_json(row["body"])) for row in rows]


def add_carried(case: Case, exhibit: int, key: str) -> Exhibit:
    """Make an exhibit of the picture or video with this key. Asked again, it returns the same exhibit."""
    case.ledger.require_writable()
    parent, inside = case.exhibits.get(exhibit), carried(case.exhibits.data(exhibit))
    for number, each in enumerate(inside, 1):
        if each.key == key:
            alike = sum(other.kind is each.kind for other in inside) > 1
            name = f"{parent.name.rsplit('.', 1)[0]} {each.kind.replace('_', ' ')}{f' {number}' * alike}{each.suffix}"
            rebuilt = "" if each.exact else "the decoded picture, upright"
            return add_taken_out(case, exhibit, name, each.read(), f"the {each.kind.words}", rebuilt)
    raise CaseError(f"{parent.title} carries no such picture.")
