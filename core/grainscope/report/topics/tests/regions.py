"""An exhibit's regions: those that the tests flagged, and those that the examiner adopted."""

import json

from grainscope.case import Adopted, Subject
from grainscope.case.runs.rates import false_alarms_words
from grainscope.model.finding import Finding
from grainscope.model.outline import Outline
from grainscope.report.blocks import Block, bullets, facts, figure, heading, opinion, paragraph, together
from grainscope.report.case_facts import CaseFacts
from grainscope.report.review import subject_words
from grainscope.report.topics.tests.figures import RegionFigures
from grainscope.report.topics.tests.results import Region, Results
from grainscope.report.typesetting import Content
from grainscope.report.wording import share, title_of
from grainscope.runtime.text import counted

INNOCENT = "Innocent explanations to rule out"


def regions(known: CaseFacts, results: Results, drawn: RegionFigures) -> list[Block]:
    blocks = [block for region in results.regions for block in _flagged(known, results, region, drawn)]
    for adopted in known.adopted.get(results.row.id, ()):
        blocks += _adopted(known, results, adopted, drawn)
    standing = set(known.findings(results.row.id))
    superseded = [key for key in known.judgements if key[0] in results.runs and key not in standing]
    if superseded:
        blocks.append(heading("Judgements of regions from earlier runs"))
    return blocks + [block for run, label in superseded for block in _judgement(known, results.row.id, run, label)]


def deciding_figure(known: CaseFacts, results: Results, drawn: RegionFigures) -> list[Block]:
    """The photo with its regions, and the strongest one that was not dismissed from close by."""
    standing = [each for each in results.regions if not drawn.is_dismissed(each.run.id, each.label)]
    adopted = known.adopted.get(results.row.id, ())
    if standing or (results.regions and not adopted):
        region = (standing or results.regions)[0]
        label, closer = region.finding.label, drawn.close_ups(region.finding, region.run.id)
        words = f"{region.finding.statement} {_undecided(region.finding)}"
    elif adopted:
        label, closer, words = adopted[0].label, _own_panels(known, adopted[0], drawn), ""
    else:
        return []
    return [figure([*drawn.overview()[1:], *closer[:2]], f"Look at the outlined region {label}. {words}".strip(), 3)]


def _own_panels(known: CaseFacts, adopted: Adopted, drawn: RegionFigures) -> list[Content]:
    if (lead := drawn.adopted_lead(adopted)) and adopted.run:
        return drawn.close_ups(lead, adopted.run, own=True)
    return drawn.own_region(known.case.own_findings.outline(adopted), adopted.label)


def _flagged(known: CaseFacts, results: Results, region: Region, drawn: RegionFigures) -> list[Block]:
    finding, run, analysis = region.finding, region.run, results.analyses[region.run.id]
    others = [
        other
        for result in analysis.detectors.values()
        for other in result.findings
        if other.label == region.label and other.detector != finding.detector
    ]
    pairs = _places(finding, results)
    pairs.append(("Decided by", f"{title_of(finding.detector)}, at {finding.strength:.1f} times its threshold"))
    pairs += [("Also flagged by", f"{title_of(other.detector)}: {other.statement}") for other in others]
    pairs += _rarity(finding)
    pairs.append(("Error rate", false_alarms_words(known.rates[run.id], analysis.condition, finding.detector)))
    causes = list(dict.fromkeys(cause for each in (finding, *others) for cause in each.innocent_causes))
    caption = f"Look at how region {finding.label} stands out from what surrounds it. "
    panels = drawn.close_ups(finding, run.id)
    return [
        together(
            heading(f"Region {finding.label}: {finding.trace}"),
            paragraph(f"{finding.statement} {_undecided(finding)}"),
            figure(panels, caption + _layer_caption(known, region), max(3, len(panels))),
        ),
        together(facts(pairs), *([bullets(INNOCENT, causes)] if causes else [])),
        *_sides(known, run.id, region.label),
        *_judgement(known, results.row.id, run.id, region.label),
    ]


def _adopted(known: CaseFacts, results: Results, adopted: Adopted, drawn: RegionFigures) -> list[Block]:
    names, lead, panels = known.names, drawn.adopted_lead(adopted), _own_panels(known, adopted, drawn)
    if lead and adopted.run:
        origin = (
            f"The examiner adopted this from a lead of run {results.runs[adopted.run].number}: a sign too weak for "
            f"the tests to flag. {lead.statement} {_undecided(lead)}"
        )
        pairs = [*_places(lead, results), *_rarity(lead)]
        more = [*([bullets(INNOCENT, lead.innocent_causes)] if lead.innocent_causes else [])]
        more += _sides(known, adopted.run, adopted.lead)
    else:
        note, outline = known.case.notes.get(adopted.key), known.case.own_findings.outline(adopted)
        origin = "The examiner drew this region. It rests on no test, so no error rate applies to it."
        pairs = [(f"Region {adopted.label}", _place(outline, results))]
        noted = note.in_report and note.text
        more = [opinion("Note on the region", note.text, names.signed(note.who, note.time))] if noted else []
    return [
        together(
            heading(f"Region {adopted.label}: the examiner's own finding"),
            paragraph(origin),
            figure(panels, f"Look at region {adopted.label}, outlined in yellow.", max(3, len(panels))),
        ),
        facts(pairs),
        *more,
        opinion(
            f"Examiner's reason for finding {adopted.label}", adopted.reason, names.signed(adopted.who, adopted.time)
        ),
        *names.second_opinions(known.second_opinions.get(Subject.adopted(adopted), ()), f"finding {adopted.label}"),
    ]


def _judgement(known: CaseFacts, exhibit: int, run: int, label: str) -> list[Block]:
    names, subject, blocks = known.names, Subject.finding(exhibit, run, label), []
    if judgement := known.judgements.get((run, label)):
        title = f"Region {known.region_name(exhibit, run, label)}: {judgement.status} by {names.person(judgement.who)}"
        blocks.append(opinion(title, judgement.reason, names.signed(judgement.who, judgement.time)))
    return blocks + names.second_opinions(known.second_opinions.get(subject, ()), subject_words(known, subject))


def _sides(known: CaseFacts, run: int, label: str) -> list[Block]:
    if not (sides := known.case.own_findings.sides(run).get(label)):
        return []
    return [
        opinion("Examiner's reason for which side is the copy", sides.reason, known.names.signed(sides.who, sides.time))
    ]


def _rarity(finding: Finding) -> list[tuple[str, str]]:
    return [("Rarity", finding.rarity.sentence)] if finding.rarity else []


def _undecided(finding: Finding) -> str:
    if not finding.undecided:
        return ""
    other = f"the linked region {finding.label}′" if finding.linked else "the rest of the photo"
    return f"The tests cannot tell whether any alteration lies in region {finding.label} or in {other}."


def _places(finding: Finding, results: Results) -> list[tuple[str, str]]:
    linked = [(f"Linked region {finding.label}′", _place(finding.linked, results))] if finding.linked else []
    return [(f"Region {finding.label}", _place(finding.outline, results)), *linked]


def _place(outline: Outline, results: Results) -> str:
    left, top, width, height = outline.box
    area = counted(outline.area, "pixel")
    if whole := results.row.width * results.row.height:
        area += f", {share(outline.area, whole)} of the photo"
    return f"x {left:,} to {left + width - 1:,}, y {top:,} to {top + height - 1:,}; {area}"


def _layer_caption(known: CaseFacts, region: Region) -> str:
    results = json.loads(known.case.runs.result_json(region.run)).get("detectors", {}).values()
    layers = (layer for result in results for layer in result["layers"] if layer["key"] == region.finding.layer)
    return next((f"{layer['title']}: {layer['caption']}" for layer in layers), "")
