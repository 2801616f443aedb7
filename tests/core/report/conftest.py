import pytest

from tests.cases import new_case


@pytest.fixture
def case(tmp_path):
    with new_case(tmp_path) as opened:
        yield opened
