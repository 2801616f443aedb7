"""What a timeline shows, in short enough a form to store and to list."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, unwatched
from grainscope.video.comb import Comb, find_comb
from grainscope.video.formats import clock
from grainscope.video.leads import Lead, Sign, find_leads, repeated, sensitivity
from grainscope.video.timeline import Timeline

MOST_LEADS = 200
"""An edited film has thousands, and the first of them tell as much."""


@dataclass(frozen=True)
class Findings:
    frames: int
    seconds: float
    leads: tuple[Lead, ...]
    lead_count: int
    """It may be more than are listed."""
    sensitivity: float
    """The share of the places at which a cut of one second would be a lead."""
    repeated: int
    damaged: int
    comb: Comb | None

    @classmethod
    def of(cls, timeline: Timeline, progress: Progress = unwatched) -> Self:
        leads = find_leads(timeline, progress)
        return cls(
            len(timeline),
            round(float(timeline.seconds[-1]) + timeline.period, 3),
            tuple(leads[:MOST_LEADS]),
            len(leads),
            round(sensitivity(timeline), 2),
            int(repeated(timeline).sum()),
            int(timeline.damaged.sum()),
            find_comb(timeline),
        )

    @classmethod
    def from_json(cls, body: dict[str, Any]) -> Self:
        leads = tuple(Lead(**each | {"sign": Sign(each["sign"])}) for each in body["leads"])
        comb = (own := body["comb"]) and Comb(own["step"], tuple(map(tuple, own["runs"])))
        typed: dict[str, Any] = {"leads": leads, "comb": comb}
        return cls(**body | typed)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def rows(self) -> list[tuple[str, str]]:
        rows = [
            ("Cuts would show", f"at {self.sensitivity:.0%} of the places, if a second long"),
            ("Repeated frames", f"{self.repeated:,}" if self.repeated else "none"),
            ("Damaged frames", f"{self.damaged:,}, with parts that may be filled in" * bool(self.damaged)),
            ("Earlier encoding", self.comb.words if self.comb else "no comb seen, which shows nothing"),
            (
                "Leads not listed",
                counted(self.lead_count - len(self.leads), "later one") * (self.lead_count > MOST_LEADS),
            ),
        ]
        return [(name, value) for name, value in rows if value]


def span_words(first: int, last: int, start: float, end: float) -> str:
    return f"frames {first:,} to {last:,} ({clock(start)} to {clock(end)})"
