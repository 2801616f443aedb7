"""What a file's name suggests. Anyone can rename a file, so this is never mixed with what its structure shows."""

import re
from contextlib import suppress
from datetime import datetime

_CAMERA_WITH_TIME = r"^(?:IMG|VID|PXL|MVIMG|PANO|BURST|WP)?_?\d{8}_?\d{6}"
_HABITS = {
    "whatsapp": r"^(?:IMG|STK|VID)-\d{8}-WA\d{4}|WhatsApp.{0,12}\d{4}-\d\d-\d\d"
    r"|^(?:\d{8}-)?(?:PHOTO|VIDEO)-\d{4}(?:-\d\d){5}",
    "telegram": r"^(?:photo|video)_(?:(?:\d+_)?\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d|\d+@\d\d-\d\d-\d{4}|\d{19}_[a-z]\b)",
    "signal": r"^signal-\d{4}-\d\d-\d\d-\d",
    "wechat": r"^WechatIMG\d+|^mmexport\d{13}|^微信图片_\d{8}|^wx_camera_\d{13}",
    "facebook": r"^FB_IMG_\d{13}|^received_\d{10,}|^\d{5,}_\d{5,}_\d{5,}_[no]\b",
    "snapchat": r"^Snapchat-\d{6,}",
    "viber": r"^viber_image_\d{4}-",
    "screen_recording": r"^(?:Screen[ _-]?(?:record|cast)|RPReplay_|bandicam |Запись экрана|Bildschirmaufnahme)",
    "screenshot": r"^(?:Screen ?shot|Bildschirmfoto|Captur[ae] d|Schermata|Снимок экрана)"
    r"|^(?:スクリーンショット|截屏|屏幕截图)",
    "generator": r"^(?:ChatGPT[ _]Image|DALL.E[ _]|Gemini_Generated_Image|ComfyUI_\d{5}|Firefly[ _])",
    "camera": rf"{_CAMERA_WITH_TIME}|^(?:IMG_|_MG_|DSC[_FN0]|_DSC|DJI_|GOPR|MVI_|P\d{{3}})\d{{4}}\b",
}
_DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_.]?)([01]\d)\2([0-3]\d)"
    r"(?:[-_ T]?([0-2]\d)([-_.]?)([0-5]\d)\6([0-5]\d)(?! ?[AP]M)|(?!\d))"
)


def name_habit(name: str) -> str:
    """The key of the origin that names its files so, or nothing."""
    return next((key for key, pattern in _HABITS.items() if re.search(pattern, name, re.IGNORECASE)), "")


def date_in_name(name: str) -> tuple[str, bool]:
    """The date, if any, and whether the name is one that a camera gives at the moment of taking.

    A day alone may be any number, or a label that someone typed, so it counts only in a name of a known form.
    """
    found = _DATE.search(name)
    if found and (found[5] or name_habit(name)):
        with suppress(ValueError):
            year, month, day, hour, minute, second = (int(each or 0) for each in found.group(1, 3, 4, 5, 7, 8))
            moment = datetime(year, month, day, hour, minute, second)
            return str(moment if found[5] else moment.date()), bool(re.match(_CAMERA_WITH_TIME, name))
    return "", False
