"""A hash of each stream's own content, which a change of container leaves as it is."""

import hashlib
from typing import IO, NamedTuple

from grainscope.runtime.work import Progress, unwatched
from grainscope.video.bitstream import Stream
from grainscope.video.demuxing import decoding, open_container, packets, picture_streams


class StreamHash(NamedTuple):
    kind: str
    """`video` or `audio`."""
    codec: str
    sha256: str


def stream_hashes(file: IO[bytes], progress: Progress = unwatched) -> list[StreamHash]:
    """Hash the packets of each video and sound track in stored order, without what containers wrap them in.

    Of H.264 and HEVC that leaves the slices, and of AAC the frames without an ADTS header.
    """
    with decoding(), open_container(file) as container:
        tracks = [each for each in (*picture_streams(container), *container.streams.audio) if each.codec_context]
        coded = {each.index: Stream(each.codec_context.name, each.codec_context.extradata) for each in tracks}
        digests, size = {each.index: hashlib.sha256() for each in tracks}, container.size or 1
        for count, packet in enumerate(packets(container, *tracks) if tracks else ()):
            if count % 32 == 0:
                progress(min(1, (packet.pos or 0) / size))
            stream, data = coded[packet.stream_index], bytes(packet)
            if stream.codec == "aac" and int.from_bytes(data[:2]) & 0xFFF6 == 0xFFF0:
                data = data[7 if data[1] & 1 else 9 :]
            for each in stream.slices(data):
                digests[packet.stream_index].update(each)
        return [StreamHash(each.type, coded[each.index].codec, digests[each.index].hexdigest()) for each in tracks]
