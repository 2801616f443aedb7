"""One reader for each kind of container. Each yields `Member`s, and makes no path from a name."""

from collections.abc import Callable, Iterator

from grainscope.intake.containers.member import Member, Opened


def reader(format: str) -> Callable[[Opened], Iterator[Member]]:
    """For a format that `recognise` names. Their libraries are loaded only when they are needed."""
    match format:
        case "ZIP":
            from grainscope.intake.containers.zip import members
        case "7z":
            from grainscope.intake.containers.seven_zip import members
        case "TAR" | "gzip" | "bzip2" | "xz":
            from grainscope.intake.containers.tar import members
        case "PDF":
            from grainscope.intake.containers.pdf import members
        case "mail" | "MBOX":
            from grainscope.intake.containers.mail import members
        case "compound file":
            from grainscope.intake.containers.compound import members
        case "signed file":
            from grainscope.intake.containers.signed import members
        case "EMF" | "WMF":
            from grainscope.intake.containers.metafile import members
        case _:
            from grainscope.intake.containers.carving import members
    return members
