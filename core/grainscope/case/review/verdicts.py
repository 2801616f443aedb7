"""The examiner's verdict on each exhibit, in their own words and on the laboratory's scale."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grainscope.case.errors import CaseError
from grainscope.case.exhibits.register import Exhibits
from grainscope.case.review.people import People, Role
from grainscope.case.review.scale import Scale, checked_scale, laboratory_scale
from grainscope.case.storage.ledger import Ledger, from_json

VERDICT = "exhibit_verdict"


@dataclass(frozen=True, slots=True)
class ExhibitVerdict:
    level: str
    """The words of a level of the scale, as they were when it was given."""
    words: str
    """The examiner's own, for the summary."""
    time: str
    who: str


class Verdicts:
    def __init__(self, ledger: Ledger, exhibits: Exhibits, people: People) -> None:
        self._ledger = ledger
        self._exhibits = exhibits
        self._people = people

    def scale(self) -> Scale:
        """The laboratory's, until the first verdict or a change fixes it in the case."""
        return tuple(self._ledger.latest("scale").get("levels") or laboratory_scale())

    def set_scale(self, levels: Iterable[str]) -> None:
        """Verdicts already given keep their words."""
        self._people.require(Role.EXAMINER)
        if (scale := list(checked_scale(levels))) != self._ledger.latest("scale").get("levels"):
            self._ledger.revise("scale", "", {"levels": scale}, "Scale for verdicts set")

    def level(self, given: str) -> str:
        """The level with these words, in any letter case, or with this number from 1."""
        scale = self.scale()
        known = {str(number): level for number, level in enumerate(scale, 1)}
        known |= {level.casefold(): level for level in scale}
        if (wanted := " ".join(given.split()).casefold()) in known:
            return known[wanted]
        levels = "; ".join(f"{number} {level}" for number, level in enumerate(scale, 1))
        raise CaseError(f"The scale has no level “{given}”. It has: {levels}.")

    def all(self) -> dict[int, ExhibitVerdict]:
        return verdicts_by_exhibit(self._ledger)

    def of(self, exhibit: int) -> ExhibitVerdict | None:
        return verdicts_by_exhibit(self._ledger, [exhibit]).get(exhibit)

    def give(self, exhibit: int, level: str, words: str = "") -> None:
        self._people.require(Role.EXAMINER)
        label, level, before = self._exhibits.get(exhibit).label, self.level(level), self.of(exhibit)
        if before is None or (before.level, before.words) != (level, words.strip()):
            with self._ledger.batch():
                self.set_scale(self.scale())
                summary = f"Verdict on {label} {'revised' if before else 'given'}: {level}"
                self._ledger.revise(VERDICT, str(exhibit), {"level": level, "words": words.strip()}, summary, exhibit)

    def withdraw(self, exhibit: int) -> None:
        self._people.require(Role.EXAMINER)
        if self.of(exhibit):
            summary = f"Verdict on {self._exhibits.get(exhibit).label} withdrawn"
            self._ledger.revise(VERDICT, str(exhibit), {"level": "", "words": ""}, summary, exhibit)


def verdicts_by_exhibit(ledger: Ledger, exhibits: Sequence[int] | None = None) -> dict[int, ExhibitVerdict]:
    return {
        row["exhibit"]: ExhibitVerdict(body["level"], body["words"], row["time"], row["who"])
        for row in ledger.in_force(VERDICT, exhibits)
        if (body := from_json(row["body"]))["level"]
    }
