"""A video's metadata, in the form that a photo's has, so that the same checks read both."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from grainscope.photo.dates.times import Event, Time
from grainscope.photo.metadata.blocks import Blocks
from grainscope.photo.metadata.fields import shortened
from grainscope.photo.metadata.position import Position
from grainscope.photo.metadata.record import Metadata, as_recorded
from grainscope.video.container import Container
from grainscope.video.makers import makers_exif, makers_records

_XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_PLACE = re.compile(r"location|gps|xyz|latitude|longitude", re.IGNORECASE)
_ISO_6709 = re.compile(r"([+-]\d{1,2}\.\d+)([+-]\d{1,3}\.\d+)")
_UNSET = (0, 2082844800)
"""Seconds since 1904: the starts of QuickTime's calendar and of Unix's."""


class VideoMetadata(Metadata):
    """The container's own tags come first, then the maker's records, then EXIF and XMP."""

    def __init__(self, container: Container) -> None:
        root = container.boxes
        packets = [each.read()[16:] for each in root.all("uuid") if each.read(16) == _XMP]
        tags = [(name, text) for name, text in container.tags if not _PLACE.search(name)]
        super().__init__(b"", Blocks(makers_exif(container), [*packets, root["moov/udta/XMP_"].read()], texts=tags))
        self._container, self.records = container, makers_records(container)

    @property
    def make(self) -> str:
        own = self._tag(".make", ".manufacturer", "©mak", "maker", "manu") or "Samsung" * self._is_samsung
        return own or next((each.make for each in self.records if each.make), "") or super().make

    @property
    def model(self) -> str:
        own = self._tag(".model", "©mod", "©mdl", "mdln", "cnmn", "modl") or self.in_text("model")
        own = (
            own or self._tag("auth") * self._is_samsung or next((each.model for each in self.records if each.model), "")
        )
        return own or super().model or self._tag("©inf")

    @property
    def software(self) -> str:
        return self._tag("software", "©swr", "©too", "©enc", "encoder", "firm") or super().software

    @property
    def taken(self) -> str:
        return next((time.text for time in self.times() if time.event is Event.TAKEN), "") or super().taken

    @property
    def digitised(self) -> str:
        return super().digitised or next((time.text for time in self.times()), "")

    @property
    def position(self) -> Position | None:
        place = _ISO_6709.match(self._container.tag("location.iso6709", "©xyz", "location"))
        degrees = (float(place[1]), float(place[2])) if place else self._place_of_3gpp()
        return Position(*degrees) if any(degrees) and abs(degrees[0]) <= 90 else super().position

    def times(self) -> Iterator[Time]:
        """Yield the times that only a video has. None is given a zone that the file does not give."""
        for source, text, event in (
            ("QuickTime tag, taken", self._tag("quicktime.creationdate"), Event.TAKEN),
            *((f"{each.source}, taken", each.taken, Event.TAKEN) for each in self.records),
            ("Date tag", self._tag("©day") or self.in_text("date"), Event.DIGITISED),
            ("Container, written", self._written(), Event.LATER),
        ):
            if re.match(r"\d{4}.\d\d.\d\d", text):
                yield Time(source, re.sub(r"(:\d\d[+-]\d\d)(\d\d)$", r"\1:\2", as_recorded(text)), event)

    @property
    def _is_samsung(self) -> bool:
        return bool(self._container.boxes["moov/udta/smta"])

    def _tag(self, *endings: str) -> str:
        return shortened(self._container.tag(*endings))

    def _written(self) -> str:
        """Matroska's is in UTC. MP4's is meant to be, but many cameras write their local time."""
        if (seconds := self._container.boxes["moov/mvhd"].timing[0]) not in _UNSET and seconds < 1 << 33:
            return str(datetime(1904 if seconds > _UNSET[1] else 1970, 1, 1) + timedelta(seconds=seconds))
        text = re.sub(r"(\.\d+)?Z$", "", self._tag("creation_time"))
        return text and text + " UTC" * (self._container.format == "Matroska")

    def _place_of_3gpp(self) -> tuple[float, float]:
        body = self._container.boxes["moov/udta/loci"].read(400)[6:].partition(b"\0")[2]
        east, north = (int.from_bytes(body[at : at + 4], signed=True) / 65536 for at in (1, 5))
        return north, east
