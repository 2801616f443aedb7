import shutil
import subprocess
import zipfile

import bagit
import pytest

from grainscope.case import Altered, Case, Note, ReadOnlyCase, RunQueue, add_files
from grainscope.case.handover.bag import pack, unpack
from grainscope.case.handover.checking import check_path
from grainscope.evaluation.generated import generate
from tests.cases import DETAILS, contents, flip_a_byte


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    photos = [generate(edit="retouch").save(folder / "edited 照片.png"), generate(seed=1).save(folder / "b.jpg", 92)]
    with Case.create(folder / "case", DETAILS) as case:
        add_files(case, photos)
        queue = RunQueue(case)
        queue.add_pending()
        queue.work()
        pack(case, folder / "hand-over.zip")
        assert case.log.entries()[-1].action == "pack"
    return folder / "hand-over.zip"


@pytest.fixture
def bag(packed, tmp_path):
    shutil.unpack_archive(packed, tmp_path)
    return tmp_path / "hand-over"


def test_the_bag_validates_without_grainscope(bag):
    bagit.Bag(str(bag)).validate()
    assert "NOT REDACTED" in (bag / "HOW-TO-CHECK.txt").read_text()
    assert "edited 照片.png" in (bag / "files.csv").read_text("utf-8")
    if shutil.which("sha256sum"):
        subprocess.run(["sha256sum", "-c", "tagmanifest-sha256.txt", "manifest-sha256.txt"], cwd=bag, check=True)


@pytest.mark.parametrize("jobs", [1, 2])
def test_it_replays_elsewhere_with_identical_masks(bag, jobs):
    before = contents(bag)
    check = check_path(bag, with_replay=True, jobs=jobs)
    assert check.holds
    assert [each.differing_pixels for each in check.replayed] == [0, 0]
    assert any(each.marked_pixels for each in check.replayed)
    assert contents(bag) == before


def test_a_bag_opens_read_only_and_its_copy_can_be_worked_on(bag, tmp_path):
    with Case.open(bag) as case, pytest.raises(ReadOnlyCase, match="hand-over bag"):
        case.notes.save(Note(1))
    bagit.Bag(str(bag)).validate()
    with Case.open(shutil.copytree(bag / "data", tmp_path / "mine")) as case:
        assert case.notes.save(Note(1)).key


def test_changes_to_a_bag_are_named(bag):
    flip_a_byte(bag / "files.csv")
    (bag / "data/originals/extra.jpg").touch()
    with (bag / "manifest-sha256.txt").open("a") as manifest:
        manifest.write(f"{'0' * 64}  data/../../outside\n")
    problems = "\n".join(check_path(bag).integrity.problems)
    for named in ("files.csv does not have the hash", "extra.jpg is not in its manifest", "names none of its files"):
        assert named in problems


def test_a_damaged_zip_is_named(packed, tmp_path):
    assert check_path(packed).holds
    damaged = shutil.copy(packed, tmp_path / "damaged.zip")
    flip_a_byte(damaged)
    assert "is damaged" in check_path(damaged).integrity.problems[0]
    damaged.write_bytes(packed.read_bytes()[:5000])
    assert "not a zipped bag" in check_path(damaged).integrity.problems[0]


@pytest.mark.parametrize(
    "name",
    [
        "../out",
        "hand-over/../../out",
        "{tmp}/out",
        "hand-over/..\\..\\out",
        "C:/out",
        "hand-over/data/nul.jpg",
        "hand-over/data/case.sqlite-journal",
    ],
)
def test_a_bag_with_an_unsafe_name_writes_nothing(packed, tmp_path, name):
    unsafe = shutil.copy(packed, tmp_path / "unsafe.zip")
    with zipfile.ZipFile(unsafe, "a") as archive:
        archive.writestr(name.format(tmp=tmp_path.as_posix()), "x")
    with pytest.raises(Altered, match="no bag may hold"):
        unpack(unsafe, tmp_path / "deep/target")
    assert list(tmp_path.iterdir()) == [unsafe]


def test_a_changed_original_stops_the_packing(case, tmp_path):
    flip_a_byte(case.exhibits.path(1))
    with pytest.raises(Altered, match="The original of E1"):
        pack(case, tmp_path / "bag.zip")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["case", "photos"]


def test_what_a_file_browser_leaves_and_a_long_path_do_not_stop_a_replay(bag, tmp_path):
    deep = shutil.copytree(bag, tmp_path.joinpath(*["long " * 20 + "name"] * 6))
    for name in (".DS_Store", "data/.DS_Store", "data/originals/Thumbs.db", "data/._case.sqlite", "data/desktop.ini"):
        (deep / name).write_bytes(b"litter")
    check = check_path(deep, with_replay=True)
    assert (check.holds, check.integrity.remarks, len(check.replayed)) == (True, (), 2)


def test_a_zipped_bag_is_replayed_without_writing_a_file(packed, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    written = set()
    check = check_path(packed, with_replay=True, progress=lambda _: written.update(tmp_path.iterdir()))
    assert (check.holds, len(check.replayed), written) == (True, 2, set())
