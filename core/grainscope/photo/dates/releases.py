"""When cameras and programs were announced. A file cannot be dated much before what made it."""

import re
from contextlib import suppress
from datetime import datetime

_PHONES = {
    r"iPhone 3GS": (2009, 6), r"iPhone 4": (2010, 6), r"iPhone 4S": (2011, 10), r"iPhone 5": (2012, 9),
    r"iPhone 5[sc]": (2013, 9), r"iPhone 6": (2014, 9), r"iPhone 6s": (2015, 9), r"iPhone SE": (2016, 3),
    r"iPhone 7": (2016, 9), r"iPhone (8|X)": (2017, 9), r"iPhone X[SR]": (2018, 9), r"iPhone Air": (2025, 9),
    r"iPhone SE \(2nd generation\)": (2020, 4), r"iPhone SE \(3rd generation\)": (2022, 3), r"iPhone 16e": (2025, 2),
    **{rf"iPhone {number}": (2008 + number, 9) for number in range(11, 18)},
    r"Pixel": (2016, 10), r"Pixel 9a?": (2024, 8), r"Pixel 10a?": (2025, 8),
    **{rf"Pixel {number}a?": (2015 + number, 8) for number in range(2, 9)},
    r"SM-G90[0-9]\w*": (2014, 2), r"SM-G92[05]\w*": (2015, 3), r"SM-G93[05]\w*": (2016, 2),
    r"SM-G95[05]\w*": (2017, 3), r"SM-G96[05]\w*": (2018, 2), r"SM-G97[0357]\w*": (2019, 2),
    r"SM-G98[01568]\w*": (2020, 2), r"SM-G99[168]\w*": (2021, 1),
    # With an L, the same numbers were given to a phone of 2015.
    **{rf"SM-S9{number}[168](?!L)\w*": (2022 + number, 1) for number in range(4)},
    **{rf"Galaxy S{number}\+?": (2000 + number, 1) for number in range(20, 26)},
}  # fmt: skip
_CAMERAS = {
    r"(Canon )?EOS 5D Mark II": (2008, 9), r"(Canon )?EOS 5D Mark III": (2012, 3),
    r"(Canon )?EOS 5D Mark IV": (2016, 8), r"(Canon )?EOS 80D": (2016, 2), r"(Canon )?EOS 90D": (2019, 8),
    r"(Canon )?EOS R": (2018, 9), r"(Canon )?EOS R[56]": (2020, 7), r"(Canon )?EOS R(7|10)": (2022, 5),
    r"NIKON D90": (2008, 8), r"NIKON D800": (2012, 2), r"NIKON D750": (2014, 9), r"NIKON D850": (2017, 8),
    r"NIKON Z [67]": (2018, 8), r"NIKON Z 9": (2021, 10), r"NIKON Z 8": (2023, 5),
    r"ILCE-6000": (2014, 2), r"ILCE-7M3": (2018, 2), r"ILCE-7M4": (2021, 10), r"ILCE-1": (2021, 1),
}  # fmt: skip
_VARIANT = r"( (Pro|Max|Plus|mini|XL|Ultra|FE))*"
_CREATIVE_SUITES = {"CS2": 2005, "CS3": 2007, "CS4": 2008, "CS5": 2010, "CS6": 2012}


def model_release(model: str) -> datetime | None:
    for pattern, (year, month) in (_PHONES | _CAMERAS).items():
        if re.fullmatch(pattern + _VARIANT, model):
            return datetime(year, month, 1)
    return None


def software_release(make: str, software: str) -> datetime | None:
    """Only of programs that also write the time of saving. Numbered versions have come out once a year."""
    if found := re.match(r"Adobe Photoshop (?:(CS[2-6])|CC (201[4-9])|(2[1-7])\.\d)", software):
        year = _CREATIVE_SUITES[found[1]] if found[1] else int(found[2]) - 1 if found[2] else 1998 + int(found[3])
        return datetime(year, 1 if found[1] else 9, 1)
    if found := re.match(r"Adobe Photoshop Lightroom Classic ([89]|1[0-5])\.\d", software):
        return datetime(2010 + int(found[1]), 9, 1)
    if make == "Apple" and (found := re.fullmatch(r"([4-9]|1[0-8]|26)(\.\d+){1,2}", software)):
        return datetime(2025 if found[1] == "26" else 2006 + int(found[1]), 6, 1)
    if found := re.search(r"\b[A-Z]{2}[A-Z\d]{2}\.(\d{6})\.\d{3}", software):  # An Android build holds its date.
        with suppress(ValueError):
            return datetime.strptime(found[1], "%y%m%d")
    return None
