"""What is known of a file apart from its pixels: in full for the File panel, and in short for a case."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from grainscope.photo.credentials import Credentials, CredentialState, read_credentials
from grainscope.photo.metadata.record import Metadata, Position
from grainscope.photo.model import Photo
from grainscope.photo.observations import Observation, observe
from grainscope.photo.structure import Structure, read_structure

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
    credentials: CredentialState = CredentialState.NONE
    actions: tuple[str, ...] = ()
    """Those that the Content Credentials declare."""

    @property
    def camera(self) -> str:
        """Many models repeat their maker's name."""
        repeated = self.make.casefold().partition(" ")[0] in self.model.casefold()
        return self.model if repeated else f"{self.make} {self.model}".strip()

    @property
    def date(self) -> str:
        return self.taken or self.digitised or self.modified

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "FileSummary":
        typed = {
            "position": stored["position"] and Position(**stored["position"]),
            "observations": tuple(Observation(**each) for each in stored["observations"]),
            "credentials": CredentialState(stored["credentials"]),
            "actions": tuple(stored["actions"]),
        }
        return cls(**{**stored, **typed})


@dataclass(frozen=True, eq=False)
class FileDetails:
    summary: FileSummary
    metadata: Metadata
    structure: Structure
    credentials: Credentials
    thumbnail: "ThumbnailComparison | None"


def describe(photo: Photo, trust_list: str = "") -> FileDetails:
    """`trust_list` comes from `credentials.read_trust_list`."""
    from grainscope.photo.embedded_thumbnail import compare_thumbnail

    metadata = Metadata(photo.data)
    structure = read_structure(photo.data)
    credentials = read_credentials(photo.data, metadata.provenance, trust_list)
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
        tuple(observe(photo, metadata, structure, credentials, bool(thumbnail and thumbnail.differs))),
        credentials.state,
        credentials.actions,
    )
    return FileDetails(summary, metadata, structure, credentials, thumbnail)


def summarise(photo: Photo, trust_list: str = "") -> FileSummary:
    """Never raises: whatever is wrong with its metadata, a photo must still enter its case and be analysed."""
    try:
        return describe(photo, trust_list).summary
    except Exception as error:
        statement = f"The file's metadata and structure could not be read ({type(error).__name__})."
        return FileSummary(observations=(Observation("broken", "Metadata is damaged", statement),))
