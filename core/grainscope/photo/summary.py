"""What is known of a file apart from its pixels: in full for the File panel, and in short for a case."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from grainscope.photo.credentials import Credentials, CredentialState
from grainscope.photo.dates.times import Time
from grainscope.photo.evidence import FileEvidence, read_evidence
from grainscope.photo.metadata.position import Position
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.model import Photo
from grainscope.photo.observations import Observation, observe
from grainscope.photo.origin.matching import Origin

if TYPE_CHECKING:
    from grainscope.photo.embedded_thumbnail import ThumbnailComparison


@dataclass(frozen=True)
class FileSummary:
    """All as the file records it; text is empty where it records nothing."""

    make: str = ""
    model: str = ""
    software: str = ""
    taken: str = ""
    digitised: str = ""
    modified: str = ""
    orientation: int | None = None
    position: Position | None = None
    """In no other field, so that a report can leave it out."""
    observations: tuple[Observation, ...] = ()
    credentials: Credentials = field(default_factory=lambda: Credentials(CredentialState.NONE))
    origins: tuple[Origin, ...] = ()
    name_suggests: str = ""
    times: tuple[Time, ...] = ()
    carried: tuple[str, ...] = ()
    """In words."""
    build: tuple[tuple[str, str], ...] = ()

    @property
    def camera(self) -> str:
        """Many models repeat their maker's name."""
        repeated = self.make.casefold().partition(" ")[0] in self.model.casefold()
        return self.model if repeated else f"{self.make} {self.model}".strip()

    @property
    def date(self) -> str:
        return self.taken or self.digitised or self.modified


@dataclass(frozen=True, eq=False)
class FileDetails:
    summary: FileSummary
    evidence: FileEvidence
    thumbnail: "ThumbnailComparison | None"

    @property
    def metadata(self) -> Metadata:
        return self.evidence.metadata

    @property
    def credentials(self) -> Credentials:
        return self.evidence.credentials


def describe(photo: Photo, trust_list: str = "", name: str = "", modified: str = "") -> FileDetails:
    """`trust_list` comes from `certificates.read_trust_list`. `modified` is the file system's time, in ISO form."""
    from grainscope.photo.embedded_thumbnail import compare_thumbnail

    evidence = read_evidence(photo.data, name, modified, trust_list, raw=photo.format == "RAW")
    metadata = evidence.metadata
    thumbnail = compare_thumbnail(photo, metadata)
    summary = FileSummary(
        metadata.make,
        metadata.model,
        metadata.software,
        metadata.taken,
        metadata.digitised,
        metadata.modified,
        metadata.orientation,
        metadata.position,
        tuple(observe(photo, evidence, bool(thumbnail and thumbnail.differs))),
        evidence.credentials,
        evidence.origins,
        evidence.name_suggests,
        evidence.times,
        tuple(each.words for each in evidence.carried),
        tuple(evidence.build.items()),
    )
    return FileDetails(summary, evidence, thumbnail)


def summarise(photo: Photo, trust_list: str = "", name: str = "", modified: str = "") -> FileSummary:
    """Never raises: whatever is wrong with its metadata, a photo must still enter its case and be analysed."""
    try:
        return describe(photo, trust_list, name, modified).summary
    except Exception as error:
        statement = f"The file's metadata and structure could not be read ({type(error).__name__})."
        return FileSummary(observations=(Observation("broken", "Metadata could not be read", statement),))
