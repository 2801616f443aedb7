"""Every judgement bears the name of the person who made it. The computer account appears only if asked for."""

import re
from collections.abc import Sequence

from grainscope.case import Case, Role, SecondOpinion, readable_time
from grainscope.case.review.people import name_key
from grainscope.report.blocks import Block, opinion

UNNAMED = "Unnamed examiner"
_ACCOUNT = re.compile(r" \(account .*\)", re.DOTALL)
_ACCOUNT_ALONE = re.compile(r"^account [^,]*")


class Names:
    def __init__(self, case: Case, accounts: bool) -> None:
        self._accounts = accounts
        self._reviewers = {name_key(each.name) for each in case.people.all() if each.role is Role.REVIEWER}

    def name(self, who: str) -> str:
        """`who` is that of a record, and may go on after a comma."""
        return who if self._accounts else _without_account(who)

    def person(self, who: str) -> str:
        """For use inside a sentence."""
        return _without_account(who)

    def signed(self, who: str, time: str) -> str:
        return f"{self.name(who)}, {readable_time(time)}"

    def is_reviewer(self, who: str) -> bool:
        return name_key(self.person(who)) in self._reviewers

    def second_opinions(self, opinions: Sequence[SecondOpinion], subject: str) -> list[Block]:
        """`subject` is what they are about, such as `the verdict`."""
        return [
            opinion(_stance(each, subject), each.reason, self.signed(each.who, each.time), reviewer=True)
            for each in opinions
        ]


def _stance(given: SecondOpinion, subject: str) -> str:
    if given.outdated:
        return f"Unreviewed: the reviewer {'agreed' if given.agrees else 'disagreed'} with an earlier form of {subject}"
    return f"Reviewer {'agrees' if given.agrees else 'disagrees'} with {subject}"


def _without_account(who: str) -> str:
    return _ACCOUNT.sub("", who) if _ACCOUNT.search(who) else _ACCOUNT_ALONE.sub(UNNAMED, who)
