"""How often the comparison of versions is wrong, as the study `versions` measured it."""

from dataclasses import dataclass

from grainscope.runtime.shipped import shipped_table


@dataclass(frozen=True)
class Rate:
    pairs: str
    error: str
    wrong: int
    tried: int

    @property
    def words(self) -> str:
        return f"{self.wrong or 'none'} of {self.tried:,}"


_TRIALS = {
    "copies": ("Unedited phone photos, each with a scripted copy", "said to differ"),
    "neighbours": ("Two different photos from a phone, often of one scene", "said to differ"),
    "edits": ("Edited pictures, each with its original", "missed"),
    "sent_edits": ("The same edits, shrunk and compressed as by a messenger", "missed"),
    "montages": ("Montages by internet users, each with a photo that it was made from", "missed"),
}
RATES = tuple(Rate(pairs, error, *shipped_table("version_rates")[key]) for key, (pairs, error) in _TRIALS.items())
BASIS = (
    "These pictures were also used while the method was developed, so the rates on other pictures may be higher. "
    "The edits are visible ones: a change of a few pixels, or of a few levels, is not found."
)
