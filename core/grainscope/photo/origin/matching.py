"""The origins whose signatures fit a file."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from grainscope.photo.metadata.record import Metadata
from grainscope.photo.origin.marks import marks_in
from grainscope.photo.origin.names import Kind, label
from grainscope.photo.origin.signatures import UNKNOWN, Catalogue, Signature, as_a_camera_writes, maker_of
from grainscope.photo.origin.traits import BUILD, SIZE, Traits
from grainscope.photo.programs import editors
from grainscope.runtime.text import counted

Pairs = tuple[tuple[str, str], ...]

UNCOMMON = 0.01
"""A program is not named if more than this share of files from anywhere fit its signature as well."""
MANY_MODELS = 8
SEVERAL_MAKERS = 2
"""A build that this many makers' cameras have may be that of any other's untried model."""


@dataclass(frozen=True)
class Origin:
    key: str
    words: str
    """Such as `as WhatsApp writes`."""
    basis: str


class _Fit(NamedTuple):
    signature: Signature
    differing: tuple[str, ...]
    usual_size: bool

    @property
    def is_library(self) -> bool:
        return self.signature.kind is Kind.LIBRARY

    @property
    def name(self) -> str:
        return self.signature.label or label(self.signature.origin)

    @property
    def is_distinctive(self) -> bool:
        """What a library writes for any caller says little for one of them, unless the size or tables are its own."""
        return not self.differing and (self.usual_size or _has_own_tables(self.signature.traits))

    @property
    def rank(self) -> tuple[int, ...]:
        grade = 2 if self.is_library else 3 if self.is_distinctive else 0 if self.differing else 1
        return grade, len(self.signature.traits) - len(self.differing) + self.usual_size, self.signature.files


class Match(NamedTuple):
    origins: tuple[Origin, ...]
    foreign_writer: str
    """A program that builds files like this one, if the camera that it names does not."""


def match_origins(traits: Traits, metadata: Metadata, catalogue: Catalogue) -> Match:
    """The files of one phone have few builds between them, so each build is matched once."""
    kept = tuple((name, value) for name, value in traits.items() if name != SIZE or value in catalogue.sizes)
    return _match(kept, maker_of(metadata), tuple(marks_in(metadata)), bool(editors(metadata)), catalogue)


@lru_cache(maxsize=1024)
def _match(kept: Pairs, maker: str, marks: Pairs, edited: bool, catalogue: Catalogue) -> Match:
    traits, signatures = dict(kept), catalogue.signatures
    return Match(_origins(traits, maker, marks, edited, signatures), _foreign_writer(traits, maker, signatures))


def _origins(
    traits: Traits, maker: str, marks: Pairs, edited: bool, signatures: Sequence[Signature]
) -> tuple[Origin, ...]:
    """Likeliest first: what the metadata marks, a camera, then the programs by how closely they fit.

    `edited` tells whether the metadata names an editor, which rules a camera out as the last to write the file.
    """
    fits: dict[str, _Fit] = {}
    for fit in _program_fits(traits, signatures):
        if not (fit.is_library and any(each.is_library for each in fits.values())):
            fits.setdefault(fit.signature.origin, fit)
    found: dict[str, Origin] = {}
    for key, basis in marks:
        also = f" {_basis(fits[key])}" if key in fits else ""
        found.setdefault(key, Origin(key, f"as {label(key)} writes", basis + also))
    if not edited and not found and (camera := _camera(traits, maker, bool(fits), signatures)):
        found["camera"] = camera
    settled = bool(found)
    for key, fit in fits.items():
        if fit.is_library or fit.signature.own or not (settled and (fit.differing or "camera" in found)):
            found.setdefault(key, Origin(key, _words(fit, any(each.is_library for each in fits.values())), _basis(fit)))
    return tuple(found.values())


def _foreign_writer(traits: Traits, maker: str, signatures: Sequence[Signature]) -> str:
    """The name of a program that builds files so, if the maker that is named is known not to. Else nothing."""
    if traits["format"] != "JPEG" or not maker:
        return ""
    makers = _makers_alike(traits, signatures)
    own = [each for each in signatures if each.kind is Kind.CAMERA and each.label == maker]
    if not own or maker in makers:
        return ""
    if len(makers) >= SEVERAL_MAKERS and not _has_fixed_habits(own):
        return ""
    return next((fit.name for fit in _program_fits(traits, signatures)), "")


def _has_fixed_habits(own: Sequence[Signature]) -> bool:
    """Whether many models of this maker all compress in hardware. Phones that use libjpeg differ with every app."""
    like_libjpeg = sum(each.files for each in own if "DHT DHT" in each.traits.get("layout", ""))
    return max(each.models for each in own) >= MANY_MODELS and like_libjpeg <= 1


def _makers_alike(traits: Traits, signatures: Sequence[Signature], *only: str) -> Counter[str]:
    """How many originals of each maker have this build, or just these traits of it."""
    build = as_a_camera_writes(traits)
    makers: Counter[str] = Counter()
    for each in signatures:
        if each.kind is Kind.CAMERA and all(each.traits.get(name) == build.get(name) for name in only or build):
            makers[each.label] += each.files
    return makers


def _camera(traits: Traits, maker: str, fits_a_program: bool, signatures: Sequence[Signature]) -> Origin | None:
    if traits["format"] == "RAW":
        return Origin("camera", "as a camera writes", "The file holds a sensor's data.")
    if not maker:
        return None
    makers = _makers_alike(traits, signatures, *(() if fits_a_program else ("format", "layout", "camera")))
    if maker in makers:
        basis = f"It is built like {counted(makers[maker], 'original')} of that maker."
        return Origin("camera", f"as {maker} cameras write", basis)
    if len(makers) >= (SEVERAL_MAKERS if fits_a_program else 1) and not _foreign_writer(traits, maker, signatures):
        basis = f"It is built like originals of {counted(len(makers), 'other maker')}."
        return Origin("camera", "as a camera writes", basis)
    return None


def _program_fits(traits: Traits, signatures: Sequence[Signature]) -> list[_Fit]:
    programs = (each for each in signatures if each.kind is not Kind.CAMERA and each.origin != UNKNOWN)
    programs = (each for each in programs if each.traits.get("layout") in (None, traits.get("layout")))
    background = [each for each in signatures if each.origin == UNKNOWN]
    fits = [fit for signature in programs for fit in _fit(traits, signature, background)]
    return sorted(fits, key=lambda fit: fit.rank, reverse=True)


def _fit(traits: Traits, signature: Signature, background: Sequence[Signature]) -> Iterator[_Fit]:
    differing = tuple(name for name, value in signature.traits.items() if traits.get(name) != value)
    # An editor keeps whatever metadata it was given, and its own tables tell it even with none.
    by_tables = signature.kind is Kind.EDITOR and _has_own_tables(traits)
    if any(name in BUILD and not (by_tables and name in ("head", "camera")) for name in differing):
        return
    if differing and signature.kind is not Kind.MESSENGER and not by_tables:
        return
    fit = _Fit(signature, differing, int(traits.get(SIZE, 0)) in signature.sizes)
    if by_tables or fit.is_library or fit.is_distinctive or signature.own or not _is_common(fit, background):
        yield fit


def _is_common(fit: _Fit, background: Sequence[Signature]) -> bool:
    agreeing = {name: value for name, value in fit.signature.traits.items() if name not in fit.differing}.items()
    as_well = sum(each.files for each in background if agreeing <= each.traits.items())
    return as_well > UNCOMMON * sum(each.files for each in background)


def _has_own_tables(traits: Mapping[str, str]) -> bool:
    return traits.get("quantisation", "libjpeg") != "libjpeg"


def _words(fit: _Fit, fits_a_library: bool) -> str:
    if fit.differing:
        return f"close to what {fit.name} writes"
    shared = fits_a_library and not fit.is_library
    return f"as {fit.name} writes" + ", and other programs can" * shared


def _basis(fit: _Fit) -> str:
    signature = fit.signature
    if signature.kind is Kind.LIBRARY and not signature.own:
        return "Many programs use that library."
    samples = counted(signature.files, "sample") + (" of the laboratory's" if signature.own else "")
    return f"It is built like {samples}" + (f", except in: {', '.join(fit.differing)}." if fit.differing else ".")
