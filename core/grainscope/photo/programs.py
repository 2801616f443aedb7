"""The programs that a file's metadata names."""

import re

from grainscope.photo.metadata.record import Metadata

MAX_NAME = 80
_EDITORS = re.compile(
    r"photoshop|lightroom|camera raw|adobe (express|bridge|imageready|fireworks|illustrator)|\bgimp\b|paint\.net"
    r"|paint ?shop|pixelmator|affinity|snapseed|picsart|facetune|meitu|\bcanva\b|photopea|pixlr|\bfotor\b|\bvsco"
    r"|luminar|capture one|capture nx|viewnx|digital photo professional|\bdxo\b|darktable|rawtherapee|\bkrita\b"
    r"|digikam|shotwell|acdsee|acd systems|irfanview|xnview|faststone|photoscape|picasa|iphoto|^photos \d|^aperture"
    r"|windows (live )?photo|photo ?editor|imagemagick|graphicsmagick|graphicconverter|gd-jpeg|topaz|\bcorel",
    re.IGNORECASE,
)
_PROGRAM_FIELDS = ("CreatorTool", "softwareAgent", "Originating program", "Software")


def programs(metadata: Metadata) -> list[str]:
    """The Software field first."""
    fields = (*metadata.xmp, *metadata.iptc, *metadata.texts)
    named = [field.value for field in fields if field.name.endswith(_PROGRAM_FIELDS)]
    # A comment is free text, and may say where a photo was taken: only the program's name is taken from it.
    commented = [
        found[0] for field in metadata.texts if field.name == "Comment" if (found := _EDITORS.search(field.value))
    ]
    return list(dict.fromkeys(name[:MAX_NAME] for name in (metadata.software, *named, *commented) if name))


def editors(metadata: Metadata) -> list[str]:
    found = [name for name in programs(metadata) if _EDITORS.search(name)]
    return found + ["Samsung's photo editor"] * ("PhotoEditor_Re_Edit_Data" in metadata.samsung)


def quoted(names: list[str]) -> str:
    return ", ".join(f"“{name}”" for name in names[:3])
