"""Hash lists, places, and files against the others of their device."""

import csv
import hashlib
import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.case import Case, Question, add_files, open_items
from grainscope.case.examinations.other_files import OtherFiles
from grainscope.case.handover.checking import check_case
from grainscope.intake import hash_lists
from grainscope.runtime.work import unwatched
from grainscope_app.cli import main
from tests.cases import DETAILS, write_photo
from tests.photo_files import encoded, exif, picture

FORMS = {
    "plain": lambda md5, sha1, sha256: f"{'0' * 32}\n{md5}".encode(),
    "sum": lambda md5, sha1, sha256: f"{sha256}  *café.jpg\r\n".encode("cp1252"),
    "powershell": lambda md5, sha1, sha256: f"SHA1    {sha1.upper()}   C:\\a.jpg\r\n".encode("utf-16"),
    "nsrl": lambda md5, sha1, sha256: f'"SHA-1","MD5","CRC32"\n"{sha1.upper()}","{md5.upper()}","1A2B3C4D"\n'.encode(),
}


def digests(path):
    return [hashlib.new(name, path.read_bytes()).hexdigest() for name in ("md5", "sha1", "sha256")]


@pytest.fixture
def run(case, capsys):
    case.close()

    def command(name, *arguments, status=0):
        assert main(["case", name, str(case.folder), *map(str, arguments)]) == status
        return capsys.readouterr()

    return command


@pytest.mark.parametrize("form", FORMS)
def test_a_list_in_any_form_marks_its_exhibit(form, run, tmp_path):
    own = digests(tmp_path / "photos/two.png")
    (tmp_path / "list").write_bytes(FORMS[form](*own))
    assert run("hashes", tmp_path / "list", "--as", "notable").out == "E2 (two.png): notable\n"
    first, second = json.loads(run("list", "--json").out)
    assert (first["hash_list"], second["hash_list"], [second["md5"], second["sha1"]]) == ("", "notable", own[:2])
    assert "on the list of notable files “list”" in second["answers"]["history"]["statement"]


def test_project_vic_gives_categories_and_later_exhibits_are_open(run, case, tmp_path):
    one, two = (digests(tmp_path / "photos" / name) for name in ("one.png", "two.png"))
    media = [{"Category": 0, "Tags": [{"Category": 9}], "MD5": one[0]}, {"SHA1": two[1].upper(), "Category": 2}]
    (tmp_path / "vic.json").write_text(json.dumps({"value": [{"CaseID": "x", "Media": media}]}))
    assert run("hashes", tmp_path / "vic.json", "--as", "known").out.split() == (
        ["E1", "(one.png):", "known,", "category", "0", "E2", "(two.png):", "known,", "category", "2"]
    )
    with Case.open(case.folder) as again:
        add_files(again, [write_photo(tmp_path / "three.png", 3)])
        assert {each.key: each.exhibits for each in open_items(again)}["hash_list"] == (3,)
        assert [each.statement for each in check_case(again, with_replay=True).replayed] == ["A hash list: reproduced."]


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "holds no MD5"), (b"a,b\n", "holds no MD5"), (b"PK\3\4", "workbook")]
)
def test_what_is_no_list_is_refused(data, cause, run, tmp_path):
    (tmp_path / "list").write_bytes(data)
    assert cause in run("hashes", tmp_path / "list", "--as", "known", status=1).err


@given(st.lists(st.binary(min_size=16, max_size=16), min_size=1, max_size=9, unique=True), st.integers(1, 90))
def test_no_hash_is_lost_or_made_where_blocks_meet(tmp_path_factory, hashes, block):
    path, listed = tmp_path_factory.getbasetemp() / "blocks", [each.hex() for each in hashes]
    path.write_text(",\n".join([*listed, "f" * 100]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hash_lists, "BLOCK", block)
        searched = hash_lists.search(path, {*listed, "f" * 64, "f" * 40})
    assert (searched.hashes, sorted(searched.found)) == (len(listed), sorted(listed))


@pytest.fixture
def travelled(tmp_path):
    """Three photos within minutes; the second records a place far from the others."""
    (tmp_path / "roll").mkdir()
    for number, (name, north) in enumerate({"IMG_0001.jpg": 10, "=b&'é.jpg": 40, "IMG_0003.jpg": 10}.items()):
        gps = {"GPSLatitudeRef": "S", "GPSLatitude": (north, 30, 0), "GPSLongitudeRef": "W", "GPSLongitude": (5, 0, 0)}
        tags = exif({"DateTimeOriginal": f"2024:05:06 10:0{number}:00"}, gps, Make="Maker", Model="Phone")
        (tmp_path / "roll" / name).write_bytes(encoded(picture(number), exif=tags))
    with Case.create(tmp_path / "travelled", DETAILS) as made:
        add_files(made, [tmp_path / "roll"])
    return made.folder


def test_places_are_exported_in_each_form_and_in_no_list(travelled, tmp_path, capsys):
    for name in ("a.KML", "a.geojson", "a.csv"):
        assert main(["case", "places", str(travelled), "--out", str(tmp_path / name)]) == 0
    texts = [each.text for each in ElementTree.parse(tmp_path / "a.KML").iter() if each.text]
    assert {"E1 =b&'é.jpg", "-5.000000,-40.500000"} <= set(texts)
    assert json.loads((tmp_path / "a.geojson").read_bytes())["features"][0]["geometry"]["coordinates"] == [-5, -40.5]
    first = next(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert (first["name"], first["latitude"], first["longitude"]) == ("'=b&'é.jpg", "-40.5", "-5.0")
    assert main(["case", "places", str(travelled), "--out", str(tmp_path / "a.txt")]) != 0
    assert main(["case", "list", str(travelled), "--json"]) == 0
    assert "40.5" not in capsys.readouterr().out


def test_a_file_that_does_not_fit_is_told_once_and_replays(travelled):
    with Case.open(travelled) as case:
        OtherFiles().follow_up(case, unwatched, None)
        head = case.log.head()
        OtherFiles().follow_up(case, unwatched, None)
        assert case.log.head() == head
        stray, *others = (row.answers[Question.HISTORY] for row in case.triage())
        assert stray.statement.startswith("Its recorded position is 3,336 km from that of E3, and their times 1 minute")
        assert "untouched originals" in stray.first.rates()
        assert not any(each.first.matters for each in others)
        assert [each.differences for each in check_case(case, with_replay=True).replayed] == [()]
