"""How unusual a sign is among untouched photos."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rarity:
    """`as_strong` of `photos` untouched photos in the same condition showed anything as strong, in any test.

    It is a count, and no probability of forgery.
    """

    as_strong: int
    photos: int

    @property
    def share(self) -> float:
        return self.as_strong / self.photos

    @property
    def words(self) -> str:
        return f"{self.as_strong:,} of {self.photos:,}" if self.as_strong else f"none of {self.photos:,}"

    @property
    def label(self) -> str:
        """For a badge or a card."""
        if self.as_strong:
            return f"As strong in {self.words} untouched photos"
        return f"Stronger than anything in {self.photos:,} untouched photos"

    @property
    def sentence(self) -> str:
        if self.as_strong:
            return f"{self.words} untouched photos in a like condition showed anything as strong."
        return f"This is stronger than anything in {self.photos:,} untouched photos in a like condition."
