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
    Rate("Unedited phone photos, each with six scripted copies", 0, 600, "said to differ"),
    Rate("Two different photos from a phone, often of one scene", 0, 100, "said to differ"),
    Rate("Edited pictures, each with its original", 1, 121, "missed"),
    Rate("The same edits, shrunk and compressed as by a messenger", 1, 121, "missed"),
    Rate("Montages by internet users, each with a photo that it was made from", 2, 40, "missed"),
)
BASIS = (
    "These pictures were also used while the method was developed, so the rates on other pictures may be higher. "
    "The edits are visible ones: a change of a few pixels, or of a few levels, is not found."
)
