"""A comparison in plain words, for the terminal, the window and the report."""

from collections.abc import Iterator
from dataclasses import dataclass

from grainscope.runtime.text import capitalised, counted, listed
from grainscope.versions.exposure import SHARED_GRAIN
from grainscope.versions.geometry import Geometry
from grainscope.versions.precedence import GREY
from grainscope.versions.result import Comparison, Ground, Look, Region, Relation, Role, Side

_GROUNDS = {
    Ground.COPY: "The two are one picture, and no local difference was found in what both show.",
    Ground.VIEWPOINT: "The two show one scene, but do not lie on each other as copies do. They appear to be two shots.",
    Ground.GRAIN: "The two show one scene from one place, but their grain differs. They appear to be two shots.",
    Ground.MOMENT: "The two show one scene, but the files record two moments, and their grain does not show otherwise.",
    Ground.FRAMES: "Both are frames of a video, in which whatever moves differs.",
    Ground.GRAPHICS: "The two share graphics, such as a screen's layout, but much of their content is different.",
    Ground.NO_MATCH: "No part of one picture was found in the other.",
    Ground.PLAIN: "One of the pictures is too small or too plain to be aligned.",
}
INNOCENT_CAUSES = (
    "a caption, sticker, watermark or time stamp that an app or the camera added",
    "a phone's own portrait blur, retouching or red-eye removal",
    "a filter that treats parts of the picture differently, such as the sky or faces",
    "two stills of a fixed camera's video, in which something moved",
    "damage to one of the files",
)
_SIGNS = {
    "detail": "holds finer detail",
    "extent": "shows more of the scene",
    "bars": "has no bars around it",
    "colour": "has colour",
    "camera": "names a camera",
    "saved": "records no later saving",
    "compression": "has the compression that the other went through earlier",
    "carried": "was kept in the file when the picture was changed",
    "traces": "lacks the other's finding where they differ",
}


@dataclass(frozen=True)
class Names:
    """What the sentences call the two pictures."""

    reference: str = "the reference"
    questioned: str = "the questioned picture"

    def of(self, role: Role) -> str:
        return self.reference if role == "reference" else self.questioned


ROLES = Names()


def reason(found: Comparison) -> str:
    if found.ground is Ground.EDIT:
        return f"The two are one picture, and their content differs in {counted(len(found.regions), 'region')}."
    if found.ground is Ground.CUT_OUT:
        return "One part is the same in both pictures, in different surroundings, as when it is cut out and pasted."
    return _GROUNDS.get(found.ground, found.problem)


def caution(found: Comparison) -> str:
    """What the reader must know before taking a difference for an edit; empty if nothing."""
    if found.ground.is_version and found.other_moment:
        return "The files record two different moments, although their finest detail is the same."
    if found.outcome is Relation.DIFFERS and found.grain < SHARED_GRAIN:
        return "Too little grain survives to rule out a second shot from a fixed camera."
    return ""


def region_words(found: Comparison, region: Region) -> str:
    left, top = region.outline.box[:2]
    return f"{region_size(found, region)} pixels from x {left}, y {top}"


def region_size(found: Comparison, region: Region) -> str:
    width, height = region.outline.box[2:]
    share = region.outline.area / (found.questioned.width * found.questioned.height)
    amount = f"{share:.1%}" if share >= 0.001 else "Under 0.1%"
    return f"{amount} of the picture: {width} × {height}"


def changes(found: Comparison) -> list[str]:
    """How the questioned picture as a whole stands to the reference, such as `shrunk to 40%`."""
    if found.transform is None or found.outcome not in (Relation.SAME, Relation.DIFFERS):
        return []
    geometry = Geometry.of(found.transform, found.reference, found.questioned)
    words = list(_shape_changes(geometry))
    if found.ground.is_version:
        words += _frame_changes(geometry, found.reference, found.questioned)
    return [*words, *(_tone_changes(*found.looks) if found.looks else ())]


def changes_sentence(found: Comparison, names: Names = ROLES) -> str:
    """Empty unless the two are one picture or share a part."""
    if found.outcome not in (Relation.SAME, Relation.DIFFERS):
        return ""
    subject = f"the part in {names.questioned}" if found.ground is Ground.CUT_OUT else names.questioned
    how = "; ".join(changes(found)) or "of the same size, framing and tones"
    return f"Compared with {names.reference}, {subject} is {how}."


def nearer_sentence(found: Comparison, names: Names = ROLES) -> str:
    """Empty unless the two are versions of one picture."""
    if not found.ground.is_version:
        return ""
    if found.reference.sha256 and found.reference.sha256 == found.questioned.sha256:
        return "The two files are identical."
    roles: tuple[Role, ...] = "reference", "questioned"
    said = {role: listed([_SIGNS[sign.key] for sign in found.signs if sign.nearer == role]) for role in roles}
    if found.nearer:
        return f"{capitalised(names.of(found.nearer))} appears nearer the source: it {said[found.nearer]}."
    both = f": {names.reference} {said['reference']}, but {names.questioned} {said['questioned']}"
    return f"Which is nearer the source cannot be told{both if found.signs else ''}."


def sentences(found: Comparison, names: Names = ROLES) -> list[str]:
    said = reason(found), caution(found), changes_sentence(found, names), nearer_sentence(found, names)
    return [each for each in said if each]


def _shape_changes(geometry: Geometry) -> Iterator[str]:
    if abs(geometry.scale - 1) >= 0.005:
        yield f"{'shrunk' if geometry.scale < 1 else 'enlarged'} to {geometry.scale:.0%}"
    if abs(geometry.stretch - 1) >= 0.015:
        wider = geometry.stretch > 1
        yield f"stretched {max(geometry.stretch, 1 / geometry.stretch) - 1:.0%} {'wider' if wider else 'taller'}"
    if geometry.mirrored:
        yield "mirrored"
    if (degrees := abs(geometry.degrees)) >= 0.1:
        way = "" if degrees > 179.9 else " clockwise" if geometry.degrees > 0 else " anticlockwise"
        yield f"turned by {round(degrees, 1):g}°{way}"


def _frame_changes(geometry: Geometry, reference: Side, questioned: Side) -> Iterator[str]:
    for verb, edges in ("cropped", geometry.cropped), ("wider in view", geometry.extended):
        if edges:
            yield f"{verb} at the {listed([f'{edge} ({share:.0%})' for edge, share in edges.items()])}"
    before, after = (each.content != (0, 0, each.width, each.height) for each in (reference, questioned))
    if before != after:
        yield "set within bars or a border" if after else "without its bars or border"


def _tone_changes(before: Look, after: Look) -> Iterator[str]:
    def either(more: str, less: str, change: float, least: float) -> list[str]:
        return [more if change > 0 else less] if abs(change) >= least else []

    def gain(first: float, second: float, floor: float) -> float:
        return 2 * (second - first) / (first + second + floor)

    yield from either("brighter", "darker", after.brightness - before.brightness, 4)
    yield from either("higher in contrast", "lower in contrast", gain(before.contrast, after.contrast, 10), 0.08)
    if min(before.saturation, after.saturation) < GREY < max(before.saturation, after.saturation) / 3:
        yield "without colour" if after.saturation < GREY else "in colour"
    else:
        yield from either("more saturated", "less saturated", gain(before.saturation, after.saturation, 6), 0.12)
        yield from either("warmer", "cooler", after.warmth - before.warmth, 5)
    yield from either("sharper", "softer", gain(before.sharpness, after.sharpness, 0.01), 0.25)
