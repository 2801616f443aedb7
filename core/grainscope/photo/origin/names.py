"""The origins that Grainscope has names for. A laboratory's signatures can bring more."""

from enum import StrEnum


class Kind(StrEnum):
    CAMERA = "camera"
    MESSENGER = "messenger"
    SCREENSHOT = "screenshot"
    EDITOR = "editor"
    GENERATOR = "generator"
    LIBRARY = "library"


_NAMES = {
    Kind.CAMERA: {"camera": "a camera"},
    Kind.MESSENGER: {
        "whatsapp": "WhatsApp",
        "telegram": "Telegram",
        "signal": "Signal",
        "wechat": "WeChat",
        "facebook": "Facebook",
        "instagram": "Instagram",
        "snapchat": "Snapchat",
        "viber": "Viber",
        "tiktok": "TikTok",
        "twitter": "X (Twitter)",
        "youtube": "YouTube",
        "vimeo": "Vimeo",
    },
    Kind.SCREENSHOT: {"screenshot": "a screenshot tool", "screen_recording": "a screen recorder"},
    Kind.EDITOR: {
        "photoshop": "Photoshop",
        "lightroom": "Lightroom",
        "gimp": "GIMP",
        "paintnet": "Paint.NET",
        "snapseed": "Snapseed",
        "windows_photos": "Windows Photos",
        "darktable": "darktable",
        "rawtherapee": "RawTherapee",
        "graphicsmagick": "GraphicsMagick",
        "imagemagick": "ImageMagick",
        "premiere": "Premiere",
        "after_effects": "After Effects",
        "final_cut": "Final Cut Pro",
        "imovie": "iMovie",
        "resolve": "DaVinci Resolve",
        "clipchamp": "Clipchamp",
        "capcut": "CapCut",
        "inshot": "InShot",
        "kinemaster": "KineMaster",
        "canva": "Canva",
        "filmora": "Filmora",
        "handbrake": "HandBrake",
        "apple_export": "Apple's exporter",
    },
    Kind.GENERATOR: {
        "generator": "a generator",
        "sora": "Sora",
        "veo": "Google's Veo",
        "grok": "Grok",
        "runway": "Runway",
        "kling": "Kling",
    },
    Kind.LIBRARY: {
        "libjpeg": "libjpeg",
        "libpng": "libpng",
        "pillow": "Pillow",
        "libvips": "libvips",
        "ffmpeg": "FFmpeg",
        "apple": "Apple's image library",
        "skia": "Skia (Android, Chrome)",
        "x264": "a software encoder",
        "mkvmerge": "MKVToolNix",
        "mp4box": "MP4Box",
        "vlc": "VLC",
        "browser": "a web browser's recorder",
        "windows": "Windows' media library",
    },
}


def label(key: str) -> str:
    return next((names[key] for names in _NAMES.values() if key in names), key.replace("_", " "))


def kind_of(key: str) -> Kind | None:
    return next((kind for kind, names in _NAMES.items() if key in names), None)
