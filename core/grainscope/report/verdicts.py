"""The examiner's verdicts, each with its reasons and the reviewer's opinion."""

from collections.abc import Collection

from grainscope.case import Question, Subject
from grainscope.report.blocks import Block, facts, heading, opinion, register
from grainscope.report.case_facts import CaseFacts

MOST_PANELS = 200


def verdict_on(known: CaseFacts, exhibit: int) -> list[Block]:
    names, label, blocks = known.names, known.rows[exhibit].label, []
    verdicts = known.verdicts.get(exhibit, {})
    for question, verdict in verdicts.items():
        title, by = (
            f"Examiner's verdict on {label}" + f": {question.words}" * (question is not Question.ALTERED),
            names.signed(verdict.who, verdict.time),
        )
        blocks.append(opinion(title, verdict.words, by, lead_in=verdict.level))
    if reasons := known.reasons.get(exhibit):
        title = f"Examiner's {'reasons' if verdicts else f'opinion on {label}'}"
        blocks.append(opinion(title, reasons.facts["text"], names.signed(reasons.who, reasons.time)))
    for question in verdicts:
        given = known.second_opinions.get(Subject.verdict(exhibit, question), ())
        blocks += names.second_opinions(given, question.verdict_words)
    return blocks


def scales(known: CaseFacts) -> list[Block]:
    """The levels on which verdicts were given."""
    used = [each for each in Question if any(each in own for own in known.verdicts.values())]
    levels = [(each.words, "; ".join(known.case.verdicts.scale(each)) + ".") for each in used]
    return [heading("The laboratory's scales for verdicts"), facts(levels)] if used else []


def other_verdicts(known: CaseFacts, entered: Collection[int]) -> list[Block]:
    """What the examiner said of exhibits that have no entry in the statement."""
    others = [each for each in sorted({*known.verdicts, *known.reasons}) if each not in entered]
    blocks = [heading("Verdicts on exhibits that are not set out in full")] if others else []
    if len(others) <= MOST_PANELS:
        return blocks + [block for exhibit in others for block in verdict_on(known, exhibit)]
    entries = [
        [f"{known.rows[exhibit].label}  {each['title']} ({each['by']})", f"{each['lead_in']} {each['text'].text}"]
        for exhibit in others
        for each in verdict_on(known, exhibit)
    ]
    return [*blocks, register(entries)]
