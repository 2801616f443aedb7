import shutil
from pathlib import Path

import pytest

from grainscope.case import Case
from grainscope.case.exhibits.describing_anew import describe_anew, descriptions_of, outdated
from grainscope.case.handover.bag import unpack
from grainscope.case.handover.verification import verify
from grainscope.report.case_facts import CaseFacts
from grainscope.report.topics.history import FileHistory


@pytest.fixture
def old_case(tmp_path):
    bag = unpack(Path(__file__).parents[2] / "fixtures/case-format-1.zip", tmp_path / "bag")
    with Case.open(shutil.copytree(bag / "data", tmp_path / "case")) as case:
        yield case


def test_an_old_description_has_keys_and_is_kept_when_it_is_made_anew(old_case):
    exhibit = next(each for each in outdated(old_case) if old_case.exhibits.description(each).width)
    before = old_case.exhibits.description(exhibit)
    topic = FileHistory(CaseFacts(old_case, old_case.reporting.choices()))
    assert (before.outdated, before.credentials_state, "no_camera" in before.keys) == (True, "none", True)
    assert "caution" in [block["kind"] for block in topic.exhibit(exhibit, None)]

    assert exhibit in describe_anew(old_case)
    first, second = descriptions_of(old_case, exhibit)
    assert (first, second.outdated, second.width) == (before, False, before.width)
    assert outdated(old_case) == describe_anew(old_case, [exhibit]) == []
    assert "described anew" in topic.exhibit(exhibit, None)[-1]["text"]
    assert verify(old_case).problems == ()
