import os

import pytest

from grainscope.case import Case, add_files
from grainscope.case.handover.bag import pack, unpack
from grainscope.case.handover.checking import check_path
from grainscope.photo import find_photos, read_photo
from grainscope.runtime.outputs import whole_or_nothing
from grainscope.runtime.paths import reachable, verbatim
from tests.container_files import jpeg

LONG = "n" * 250


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"C:\photos\a.jpg", None),
        (r"C:\photos\..\console.jpg", None),
        (rf"\\?\C:\{LONG}", None),
        (rf"C:\a\..\{LONG}", rf"\\?\C:\{LONG}"),
        (rf"\\server\share\{LONG}", rf"\\?\UNC\server\share\{LONG}"),
        ("C:\\" + "😀" * 125, "\\\\?\\C:\\" + "😀" * 125),
        (r"C:\Aux\a.jpg", r"\\?\C:\Aux\a.jpg"),
        (r"C:\com1.jpg", r"\\?\C:\com1.jpg"),
        (r"C:\a.jpg.", r"\\?\C:\a.jpg."),
    ],
)
def test_only_paths_that_windows_would_refuse_or_misread_become_verbatim(path, expected):
    assert verbatim(path) == expected


def test_photos_under_long_and_reserved_names_are_each_read_as_themselves(tmp_path):
    names = ["a.jpg", "a.jpg.", "aux.jpg", f"{'d' * 200}/{'e' * 200}/deep.jpg"]
    for seed, name in enumerate(names):
        (path := reachable(tmp_path / "in" / name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jpeg(seed))
    taken, skipped = find_photos([tmp_path / "in"])
    assert (len({read_photo(path).sha256 for path in taken}), skipped) == (4, [])
    with Case.create(tmp_path / "case") as case:
        add_files(case, [tmp_path / "in"])
        assert sorted(each.source for each in case.exhibits.all()) == sorted(str(tmp_path / "in" / n) for n in names)


def test_a_case_works_where_its_own_files_have_long_paths(tmp_path):
    (tmp_path / "a.jpg").write_bytes(jpeg())
    first, second, third = (tmp_path / (letter * (215 - len(str(tmp_path)))) for letter in "abc")
    with Case.create(first) as case:
        add_files(case, [tmp_path / "a.jpg"])
        case.save_as(second)
        pack(case, tmp_path / "bag.zip")
    assert all(check_path(each).holds for each in (first, second, unpack(tmp_path / "bag.zip", third)))


@pytest.mark.skipif(os.name != "nt", reason="Only Windows refuses to replace an open file.")
def test_an_output_that_another_program_holds_open_is_kept_and_the_cause_is_named(tmp_path):
    (path := tmp_path / "report.pdf").write_bytes(b"old")
    with path.open("rb"), pytest.raises(OSError, match="open in another program"), whole_or_nothing(path) as file:
        file.write(b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
