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
    def sentence(self) -> str:
        words = self.words[0].upper() + self.words[1:]
        return f"{words} untouched photos in a like condition showed anything as strong."
