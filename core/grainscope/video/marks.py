"""Writers and generators that a video gives away by name, or by a mark that only one of them leaves."""

import re
from collections.abc import Iterator

from grainscope.photo.credentials import Credentials
from grainscope.photo.declarations import Declaration, Extent, declaration
from grainscope.photo.programs import MAX_NAME, programs, quoted
from grainscope.video.boxes import video_tracks
from grainscope.video.container import Container, sample_entry
from grainscope.video.metadata import VideoMetadata
from grainscope.video.traits import encoder_of

_PROGRAMS = {
    "screen_recording": r"bandicam|replaykit|^mac ?os\b|\bobs\b|camtasia|screenflow|screencast|screen ?record|sharex"
    r"|game ?dvr|shadowplay|geforce share",
    "premiere": r"premiere|adobe media encoder",
    "after_effects": r"after effects",
    "final_cut": r"final cut|^compressor\b",
    "imovie": r"imovie",
    "resolve": r"davinci resolve",
    "clipchamp": r"clipchamp",
    "capcut": r"capcut|jianying",
    "inshot": r"inshot",
    "kinemaster": r"kinemaster",
    "canva": r"\bcanva\b",
    "filmora": r"filmora|wondershare",
    "photoshop": r"^adobe photoshop",
    "handbrake": r"handbrake",
    "mkvmerge": r"mkvmerge|libebml",
    "vlc": r"^vlc\b",
    "youtube": r"produced by google",
    "vimeo": r"vimeo",
    "twitter": r"twitter",
    "snapchat": r"snap video",
    "instagram": r"instagram",
    "browser": r"^chrome$|QTmuxingAppLibWebM",
    "mp4box": r"\bgpac\b",
    "ffmpeg": r"^lav[fc]|^ffmpeg",
}
"""Programs come before the libraries that they use."""
_IN_TAGS = {
    "tiktok": r"^©?(?:cmt|comment):vid:v\w{20}",
    "capcut": r'"product"\s*:\s*"(?:vicut|lv)"|^te_is_reencode:',
    "screen_recording": r"^(?:auth|©ART|[\w.]+author):ReplayKit|^com\.\w+\.[\w.]*screen_?record|^[\w.]+\.pixeldensity:",
    "wechat": r'WXVer"',
    "apple_export": r"^com\.apple\.photos\.originating",
}
_GENERATORS = {
    "sora": r"\bsora\b",
    "veo": r"\bveo\b|^google c2pa",
    "grok": r"\bgrok\b",
    "runway": r"\brunway(?:ml)?\b",
    "kling": r"\bkling",
    "generator": r"\bpika\b|luma ?ai|dream machine|hailuo|pixverse|heygen|synthesia|seedance",
}
_GROK_SIGNATURE = re.compile(r"Signature: [A-Za-z0-9+/=]{64,}")
_TIKTOK_LABEL = re.compile(r'"aigc_label_type"\s*:\s*[12]')


def marks_in(container: Container, metadata: VideoMetadata) -> Iterator[tuple[str, str]]:
    """Yield each origin's key and what shows it, the most particular first."""
    root, tracks = container.boxes, video_tracks(container.boxes)[:1]
    if root["beam"]:
        yield "whatsapp", "It holds the box “beam”, which WhatsApp adds."
    for key, pattern in _IN_TAGS.items():
        if any(re.search(pattern, f"{name}:{text}") for name, text in container.tags):
            yield key, "It holds a tag in that program's own form."
    handlers = (re.sub(r"[^ -~]", "", track["mdia/hdlr"].read(120)[24:].decode("latin-1")) for track in tracks)
    tags = (container.tag(each) for each in ("©too", "©enc", "encoder", "kywd", "service_provider"))
    names = [name[:MAX_NAME] for name in (*programs(metadata), *tags, *handlers) if name]
    own_muxer = "djmd" in container.codecs or b"DJI.Meta" in b"".join(
        track["mdia/hdlr"].read(64) for track in root["moov"].all("trak")
    )  # DJI's cameras write with FFmpeg's library, and add a track that FFmpeg's program drops.
    for key, pattern in _PROGRAMS.items():
        if (found := [each for each in names if re.search(pattern, each, re.I)]) and not (
            own_muxer and key == "ffmpeg"
        ):
            yield key, f"The file names {quoted(found[:1])}."
    like_ffmpeg = root["ftyp"].read(8)[4:] == b"\0\0\2\0" and root["moov/udta/meta"] and not own_muxer
    if like_ffmpeg or any(sample_entry(track).read(16)[12:] == b"FFMP" for track in tracks):
        yield "ffmpeg", "Its header has the values that FFmpeg writes."
    if container.format == "MPEG-TS" and b"\x06FFmpeg" in container.head:
        yield "ffmpeg", "It names FFmpeg as its provider."
    if root["moov/udta/Xtra"] and any(b"AVC Coding" in sample_entry(track).read(78) for track in tracks):
        yield "windows", "It has the box “Xtra” and the encoder's name that Windows writes, for any of its apps."
    if encoder := encoder_of(container):
        yield "ffmpeg" if encoder.startswith("Lavc") else "x264", f"The stream names its encoder, “{encoder}”."


def generation(metadata: VideoMetadata, credentials: Credentials) -> tuple[Declaration, str] | None:
    """Give what the file declares about generative AI, and the key of the generator."""
    names = [name for name in (credentials.generator, credentials.signer, *programs(metadata)) if name]
    named = ((key, name) for key, pattern in _GENERATORS.items() for name in names if re.search(pattern, name, re.I))
    key, name = next(named, ("generator", ""))
    texts = [text for _, text in metadata.blocks.texts]
    if found := declaration(b"", metadata, credentials):
        return found, key
    if name and key != "veo":  # Google signs what its cameras take, too.
        return Declaration(Extent.WHOLLY, f"names {quoted([name[:MAX_NAME]])}"), key
    if any(map(_GROK_SIGNATURE.match, texts)):
        return Declaration(Extent.POSSIBLY, "holds a signature in the form that xAI's Grok writes"), "grok"
    if any(map(_TIKTOK_LABEL.search, texts)):
        return Declaration(Extent.PARTLY, "bears TikTok's label for generated content"), ""
    return None
