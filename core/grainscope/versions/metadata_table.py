"""Two files' metadata, side by side."""

from typing import NamedTuple

from grainscope.photo import Photo
from grainscope.versions.picture import metadata_of


class Row(NamedTuple):
    name: str
    reference: str
    """Empty where the file records nothing."""
    questioned: str

    @property
    def differs(self) -> bool:
        return self.reference != self.questioned


def main_rows(reference: Photo, questioned: Photo) -> list[Row]:
    """The few facts that tell most about a file's past. They say whether there is a position, and not which."""
    return _paired(_main_facts(reference), _main_facts(questioned))


def all_rows(reference: Photo, questioned: Photo) -> list[Row]:
    """Every field of either file, positions included."""
    first, second = (
        {f"{field.group}: {field.name}": field.value for field in each.shared(metadata_of).fields()}
        for each in (reference, questioned)
    )
    return _paired(first, second)


def _paired(first: dict[str, str], second: dict[str, str]) -> list[Row]:
    rows = (Row(name, first.get(name, ""), second.get(name, "")) for name in first | second)
    return [row for row in rows if row.reference or row.questioned]


def _main_facts(photo: Photo) -> dict[str, str]:
    from grainscope.photo.structure import estimate_quality
    from grainscope.photo.summary import FileSummary

    metadata = photo.shared(metadata_of)
    rows, columns = photo.upright_shape
    coding = photo.jpeg
    return {
        "Format": photo.format,
        "Pixels": f"{columns:,} × {rows:,}",
        "Bytes": f"{len(photo.data):,}",
        "JPEG quality": f"about {estimate_quality(coding).value}, {coding.subsampling_words}" if coding else "",
        "Camera": FileSummary(metadata.make, metadata.model).camera,
        "Software": metadata.software,
        "Taken": metadata.taken,
        "Modified": metadata.modified,
        "Position": "recorded" if metadata.position else "",
    }
