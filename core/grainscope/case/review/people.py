"""Who works on a case, and in which role."""

from dataclasses import dataclass
from enum import StrEnum

from grainscope.case.errors import CaseError
from grainscope.case.storage.kinds import Bearing, RecordKind, declare
from grainscope.case.storage.ledger import DETAILS, Ledger, from_json, storable

PERSON = declare("person", RecordKind("a person", Bearing.HOUSEKEEPING, by_reviewers=True))


class Role(StrEnum):
    EXAMINER = "examiner"
    """Judges findings, gives verdicts and writes the report."""
    REVIEWER = "reviewer"
    """Agrees or disagrees with those, and signs off."""


@dataclass(frozen=True)
class Person:
    name: str
    role: Role
    qualifications: str = ""


class People:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def all(self) -> list[Person]:
        """The examiner in the case's details comes first, and is always an examiner."""
        bodies = {row["key"]: from_json(row["body"]) for row in self._ledger.in_force(PERSON)}
        people = {key: Person(**body | {"role": Role(body["role"])}) for key, body in bodies.items()}
        if not (examiner := self._examiner()):
            return list(people.values())
        known = people.pop(name_key(examiner), None)
        return [Person(examiner, Role.EXAMINER, known.qualifications if known else ""), *people.values()]

    def named(self, name: str) -> Person | None:
        """In any letter case."""
        return next((person for person in self.all() if name_key(person.name) == name_key(name)), None)

    def add(self, person: Person) -> Person:
        """Add a person, or change the role or qualifications of one."""
        if not (name := " ".join(person.name.split())):
            raise CaseError("Give the person's name.")
        role = Role(person.role)
        if role is Role.REVIEWER and name_key(name) == name_key(self._examiner()):
            raise CaseError(f"{name} is the case's examiner, and cannot also review it.")
        before = self.named(name)
        added = Person(before.name if before else name, role, person.qualifications.strip())
        if added != before:
            self._ledger.revise(PERSON, name_key(name), vars(added), f"{added.name} entered as {role}")
        return added

    def acting(self) -> Person:
        """Under whose name entries are made now. The name is empty while the case has no examiner."""
        return self.named(self._ledger.acting()) or Person("", Role.EXAMINER)

    def work_as(self, name: str) -> Person:
        """Make all further entries under this name, until the case is closed. An empty name is the examiner's."""
        person = self.named(name) if name.strip() else None
        if name.strip() and person is None:
            known = ", ".join(each.name for each in self.all()) or "nobody"
            raise CaseError(f"{name} is not among the people of this case ({known}). Add them first.")
        self._ledger.person = person.name if person and person.name != self._examiner() else ""
        self._ledger.announce("acting")
        return self.acting()

    def require(self, role: Role) -> Person:
        """The acting person, who must have this role."""
        person = self.acting()
        if person.role is role:
            return person
        if role is Role.EXAMINER:
            raise CaseError(f"{person.name} is a reviewer, and can agree or disagree with this but not change it.")
        raise CaseError("Only a reviewer can do this. Add the reviewer to the case, and work under that name.")

    def _examiner(self) -> str:
        return str(self._ledger.latest(DETAILS).get("examiner", ""))


def name_key(name: str) -> str:
    return storable(" ".join(name.split())).casefold()
