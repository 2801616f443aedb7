"""How often the comparison of versions is wrong. docs/versions.md gives the method."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rate:
    pairs: str
    wrong: int
    tried: int
    error: str

    @property
    def words(self) -> str:
        return f"{self.wrong or 'none'} of {self.tried:,}"


RATES = (
    Rate("Unedited copies of phone photos, made by a script", 0, 1, "were said to differ"),
    Rate("Neighbouring shots from one phone", 0, 1, "were said to differ"),
    Rate("Edited pictures, each with its original", 0, 1, "were not said to differ"),
    Rate("The same edits, shrunk and compressed as by a messenger", 0, 1, "were not said to differ"),
)
BASIS = (
    "These pictures were also used while the method was developed, so the rates on other pictures may be higher. "
    "The edits are visible ones: a change of a few pixels, or of a few levels, is not found."
)
