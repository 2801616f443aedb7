"""The origins that Grainscope has names for. A laboratory's signatures can bring more."""

from enum import StrEnum


class Kind(StrEnum):
    CAMERA = "camera"
    MESSENGER = "messenger"
    SCREENSHOT = "screenshot"
    EDITOR = "editor"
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
    },
    Kind.SCREENSHOT: {"screenshot": "a screenshot tool"},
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
        "generator": "an image generator",
    },
    Kind.LIBRARY: {
        "libjpeg": "libjpeg",
        "libpng": "libpng",
        "pillow": "Pillow",
        "libvips": "libvips",
        "ffmpeg": "FFmpeg",
        "apple": "Apple's image library",
        "skia": "Skia (Android, Chrome)",
    },
}


def label(key: str) -> str:
    return next((names[key] for names in _NAMES.values() if key in names), key.replace("_", " "))


def kind_of(key: str) -> Kind | None:
    return next((kind for kind, names in _NAMES.items() if key in names), None)
