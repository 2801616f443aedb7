"""Videos, and the frames that are taken out of them."""

from grainscope.case.examinations.contract import Examination
from grainscope.case.exhibits import carried_pictures  # noqa: F401  It declares the record of a frame.


class Video(Examination):
    key = "video"
