"""Everything that a file tells without its pixels being decoded."""

from dataclasses import dataclass

from grainscope.photo.carried import Carried, carried
from grainscope.photo.credentials import Credentials, read_credentials
from grainscope.photo.dates.times import Time, gather_times
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.origin.file_names import name_habit
from grainscope.photo.origin.matching import Origin, match_origins
from grainscope.photo.origin.names import label
from grainscope.photo.origin.signatures import Catalogue, known_signatures
from grainscope.photo.origin.traits import Traits, read_traits
from grainscope.photo.structure import Structure, read_structure
from grainscope.photo.trailer import Trailer, read_trailer

_BUILD = {
    "format": "format",
    "layout": "order of parts",
    "Huffman tables": "Huffman tables",
    "subsampling": "subsampling",
}


@dataclass(frozen=True, eq=False)
class FileEvidence:
    metadata: Metadata
    structure: Structure
    credentials: Credentials
    carried: list[Carried]
    trailer: Trailer | None
    times: tuple[Time, ...]
    traits: Traits
    origins: tuple[Origin, ...]
    foreign_writer: str
    """A program that builds files like this one, if the camera that it names does not."""
    name_suggests: str

    @property
    def build(self) -> dict[str, str]:
        """What one device keeps alike in all its files of a format, in the words of a sentence."""
        build = {words: self.traits[name] for name, words in _BUILD.items() if name in self.traits}
        return build | {"byte order": self.metadata.blocks.exif[:2].hex()}


def read_evidence(
    data: bytes,
    name: str = "",
    modified: str = "",
    trust_list: str = "",
    signatures: Catalogue | None = None,
    raw: bool = False,
) -> FileEvidence:
    """`modified` is the file system's time, in ISO form. `raw` tells that a TIFF file is a RAW one."""
    metadata, structure = Metadata(data), read_structure(data)
    credentials = read_credentials(data, metadata.provenance, trust_list)
    inside = carried(data, metadata, structure)
    traits = read_traits(data, metadata, structure) | ({"format": "RAW"} if raw else {})
    habit = name_habit(name)
    return FileEvidence(
        metadata,
        structure,
        credentials,
        inside,
        read_trailer(data, structure.end, inside),
        gather_times(data, metadata, credentials, name, modified),
        traits,
        *match_origins(traits, metadata, signatures or known_signatures()),
        habit and f"named as {label(habit)} names files",
    )
