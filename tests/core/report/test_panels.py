import pytest

from grainscope.model.analysis import MASK
from grainscope.model.finding import Finding
from grainscope.report.panels import marks_of
from tests.cases import rectangle


@pytest.mark.parametrize("undecided", [False, True])
def test_exactly_what_is_in_the_mask_has_the_masks_colour(undecided):
    finding = Finding(rectangle(0, 0, 9, 9), "", "", 2, "", (), rectangle(20, 20, 9, 9), undecided)
    assert tuple(mark.outline for mark in marks_of([finding]) if mark.colour == MASK.colours) == finding.marked
