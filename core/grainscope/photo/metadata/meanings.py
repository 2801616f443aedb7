"""What the numbers of EXIF's enumerated fields stand for (CIPA DC-008)."""

from PIL.ExifTags import Base


def _from(first: int, *words: str) -> dict[int, str]:
    return dict(enumerate(words, first))


_TURNS = ("Upright", "Mirrored", "Turn 180°", "Mirror, turn 180°", "Mirror, turn 90° anticlockwise")
_MEANINGS: dict[int, dict[int, str]] = {
    Base.Orientation: _from(1, *_TURNS, "Turn 90° clockwise", "Mirror, turn 90° clockwise", "Turn 90° anticlockwise"),
    Base.Compression: {1: "None", 5: "LZW", 6: "JPEG", 7: "JPEG", 8: "Deflate", 32773: "PackBits", 52546: "JPEG XL"},
    Base.ResolutionUnit: _from(1, "None", "Inch", "Centimetre"),
    Base.FocalPlaneResolutionUnit: _from(1, "None", "Inch", "Centimetre", "Millimetre", "Micrometre"),
    Base.YCbCrPositioning: _from(1, "Centred", "Co-sited"),
    Base.ColorSpace: {1: "sRGB", 65535: "Uncalibrated"},
    Base.ExposureProgram: _from(0, "Not defined", "Manual", "Normal", "Aperture priority", "Shutter priority")
    | _from(5, "Creative", "Action", "Portrait", "Landscape"),
    Base.MeteringMode: _from(0, "Unknown", "Average", "Centre-weighted", "Spot", "Multi-spot", "Pattern", "Partial"),
    Base.LightSource: _from(0, "Unknown", "Daylight", "Fluorescent", "Tungsten", "Flash")
    | _from(9, "Fine weather", "Cloudy", "Shade")
    | _from(20, "D55", "D65", "D75", "D50"),
    Base.SensingMethod: _from(
        1, "Not defined", "One-chip colour area", "Two-chip colour area", "Three-chip colour area"
    ),
    Base.CustomRendered: _from(0, "Normal", "Custom"),
    Base.ExposureMode: _from(0, "Automatic", "Manual", "Automatic bracket"),
    Base.WhiteBalance: _from(0, "Automatic", "Manual"),
    Base.SceneCaptureType: _from(0, "Standard", "Landscape", "Portrait", "Night"),
    Base.GainControl: _from(0, "None", "Low gain up", "High gain up", "Low gain down", "High gain down"),
    Base.Contrast: _from(0, "Normal", "Soft", "Hard"),
    Base.Saturation: _from(0, "Normal", "Low", "High"),
    Base.Sharpness: _from(0, "Normal", "Soft", "Hard"),
    Base.SubjectDistanceRange: _from(0, "Unknown", "Macro", "Close", "Distant"),
    Base.CompositeImage: _from(0, "Unknown", "Not a composite", "Composite", "Composite made while shooting"),
}


def meaning(tag: int, value: int) -> str:
    """Empty if the number is just a number."""
    if tag == Base.Flash:
        mode = ("", ", forced", ", suppressed", ", automatic")[value >> 3 & 3]
        return "No flash unit" if value & 32 else ("Fired" if value & 1 else "Not fired") + mode
    return _MEANINGS.get(tag, {}).get(value, "")
