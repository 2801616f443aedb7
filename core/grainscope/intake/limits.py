"""How far a container may unfold. A few kilobytes can otherwise claim petabytes, or contain themselves."""

from dataclasses import dataclass

from grainscope.errors import GrainscopeError

MAX_DEPTH = 12
"""A photo in a document in a ZIP, attached to a mail in a mailbox in a backup in an extraction, is 6 deep."""
MAX_MEMBERS = 2_000_000
FREE_MEMBERS, BYTES_A_MEMBER = 50_000, 64
"""Beyond so many members, a container needs this many bytes for each. A ZIP spends 76 on a member's headers alone."""
FREE_BYTES, NESTED_FREE_BYTES, MAX_RATIO = 1 << 30, 1 << 28, 100
"""A container may give so many bytes, and this many times its own size. Photos hardly compress; text, about 10-fold."""
MAX_PARSED_BYTES = 1 << 28
"""For what has to be in memory at once: one mail, or one part of an Outlook or old Office file."""


class LimitPassed(GrainscopeError):
    """It ends the container that `allowance` belongs to, with all that is open inside it."""

    def __init__(self, allowance: "Allowance", message: str) -> None:
        super().__init__(message)
        self.allowance = allowance


@dataclass(eq=False)
class Allowance:
    """What one container may still give. What those inside it give counts against it too."""

    size: int
    outer: "Allowance | None" = None
    members: int = 0
    expanded: int = 0

    def __post_init__(self) -> None:
        self.most_members = min(MAX_MEMBERS, FREE_MEMBERS + self.size // BYTES_A_MEMBER)
        self.most_bytes = (NESTED_FREE_BYTES if self.outer else FREE_BYTES) + MAX_RATIO * self.size

    def expect(self, members: int = 0, size: int = 0) -> None:
        """Refuse at once what a header announces. Headers can lie, so `spend` still counts what comes."""
        if self.members + members > self.most_members:
            raise self.too_many()
        if self.expanded + size > self.most_bytes:
            raise LimitPassed(self, f"It expands more than {MAX_RATIO}-fold, which is past the limit.")

    def spend(self, members: int = 0, size: int = 0) -> None:
        self.expect(members, size)
        self.members += members
        self.expanded += size
        if self.outer:
            self.outer.spend(members, size)

    def too_many(self) -> LimitPassed:
        return LimitPassed(self, f"It has over {self.most_members:,} members, the limit for its size.")
