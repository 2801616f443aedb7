import tempfile
from types import SimpleNamespace

import pytest

from grainscope.intake.found import Found
from grainscope.intake.left_out import LeftOut
from grainscope.intake.walk import Offered, Walk


@pytest.fixture(scope="session")
def walk(tmp_path_factory):
    """Walks through one file with these bytes, as if it were met in a folder. Paths are those inside it."""
    folder = tmp_path_factory.mktemp("walk")

    def through(data, name="file", named=False, **options):
        (folder / "offered").write_bytes(data)
        events = list(Walk(tempfile.TemporaryFile, **options).through([Offered(folder / "offered", name, named)]))
        found = [each for each in events if isinstance(each, Found)]
        left = {each.path[len(name) + 1 :]: each for each in events if isinstance(each, LeftOut)}
        return SimpleNamespace(
            found={each.place.path[len(name) + 1 :]: each.content.stream().read() for each in found},
            places=[each.place for each in found],
            left=left,
            reasons={path: each.reason for path, each in left.items()},
        )

    return through
