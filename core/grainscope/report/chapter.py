"""What a report shows of one exhibit that it sets out in full: its deciding figures, and its chapter in the annex."""

import numpy as np

from grainscope.case import Description, Note, NoteKind, TriageRow, Weight
from grainscope.model.outline import Outline
from grainscope.render.colours import EXAMINER_COLOUR
from grainscope.report.answers import answers
from grainscope.report.blocks import Block, facts, figure, heading, opinion, paragraph
from grainscope.report.canvas import Canvas, View, compressed, lossless
from grainscope.report.case_facts import CaseFacts
from grainscope.report.figures import Figures
from grainscope.report.layers import ExhibitLayers
from grainscope.report.panels import CLOSE_UP, Mark, legend, panel, scale_of
from grainscope.report.typesetting import Content

BOOKMARK, FOR_RECOGNITION = 900, 600
"""Pixels along the longer side."""
MOST_DECIDING = 2


def deciding(known: CaseFacts, row: TriageRow, figures: Figures) -> list[Block]:
    """The figures for the statement; or, where nothing that was found can be pictured, the photo."""

    def plain(canvas: Canvas) -> list[Content]:
        view = View(canvas.whole, FOR_RECOGNITION)
        return [panel(canvas, view, compressed(canvas.photo(view)), "")]

    offered = (block for topic in known.topics for block in topic.deciding(row.id, figures))
    found = [block for block in offered if block.get("panels")][:MOST_DECIDING]
    caption = f"Look at the scene, by which {row.label} can be recognised. Nothing is marked on it."
    found = found or [figure(figures.draw("recognition", plain, row.id), caption)]
    again = "The figure on page {} shows this exhibit too."
    compact = [each | {"compact": True, "once": f"{each['caption']} {_drawn(each)}", "again": again} for each in found]
    return [each for each in compact if each["panels"]] + _redaction(row.id, figures)


def chapter(known: CaseFacts, row: TriageRow, figures: Figures) -> Content:
    points = (each for answer in row.answers.values() for each in (answer.first, *answer.further))
    blocks = [
        facts(_facts(known, row)),
        answers(each for each in points if each.weight is not Weight.LEAD),
        *_redaction(row.id, figures),
        *(block for topic in known.topics for block in topic.exhibit(row.id, figures)),
        *_notes(known, row.id, figures),
    ]
    return {"label": row.label, "name": row.name, "blocks": blocks}


def _drawn(block: Block) -> int:
    """Two figures are one if they have the same pictures."""
    return hash(tuple(each["picture"] for each in block["panels"]))


def _redaction(exhibit: int, figures: Figures) -> list[Block]:
    return [paragraph(words, "Redaction.")] if (words := figures.redaction_words(exhibit)) else []


def _facts(known: CaseFacts, row: TriageRow) -> list[tuple[str, str]]:
    description, pairs = known.case.exhibits.description(row.id) or Description(), []
    if description.width:
        size = f"{description.width:,} × {description.height:,} pixels"
        pairs.append(("File", f"{description.format}, {size}, {description.bit_depth} bits, {row.size:,} bytes"))
        recorded = {"camera": description.camera, "software": description.software, "time": description.date}
        stated = "; ".join(f"the {what} as {value}" for what, value in recorded.items() if value)
        pairs.append(("Metadata", f"Records {stated}." if stated else "Records no camera, software or time."))
        if known.choices.gps:
            position = description.position
            pairs.append(("Position", f"The metadata records it as {position}." if position else "None is recorded."))
    if row.duplicate_of:
        pairs.append(("Duplicate", f"Byte for byte the same as {row.duplicate_of}."))
    return [*pairs, ("SHA-256", row.sha256)]


def _notes(known: CaseFacts, exhibit: int, figures: Figures) -> list[Block]:
    adopted = {each.key for each in known.adopted.get(exhibit, ())}
    notes = [note for note in known.case.notes.of(exhibit) if note.in_report and note.key not in adopted]

    def block(note: Note) -> Block:
        reviewer, beside = known.names.is_reviewer(note.who), []
        title = f"{'Reviewer' if reviewer else 'Examiner'}'s {note.kind.words.lower()}"
        if note.kind is not NoteKind.TEXT:
            key = "note", note.points, note.box, note.layers, note.run, repr(note.view)
            beside = figures.draw(key, lambda canvas: [_noted(canvas, note, figures.layers(exhibit))], exhibit)
        return opinion(title, note.text, known.names.signed(note.who, note.time), beside, reviewer)

    return [heading("Notes"), *map(block, notes)] if notes else []


def _noted(canvas: Canvas, note: Note, source: ExhibitLayers) -> Content:
    marks = []
    box = canvas.clipped(note.box) if note.box else canvas.whole
    if note.points:
        outline = Outline((np.array(note.points).round().astype(np.int32),))
        marks, box = [Mark(outline, colour=EXAMINER_COLOUR)], canvas.around(outline.box)
    view = View(box, CLOSE_UP if marks else BOOKMARK)
    picture = canvas.photo(view)
    shown, legends = [], []
    for key, opacity in note.layers:
        if layer := source.as_bookmarked(note, key, view.reduction):
            picture = canvas.layer(layer, view, picture, opacity)
            legends.append(legend(layer.spec) | {"text": layer.spec.title})
        shown.append(f"{layer.spec.title} at {opacity:.0%}" if layer else f"the layer {key} cannot be drawn")
    title = "; ".join([f"{box[2]:,} × {box[3]:,} pixels from x {box[0]:,}, y {box[1]:,}, {scale_of(view)}", *shown])
    return panel(canvas, view, lossless(picture), title, marks, legends)
