import shutil
from dataclasses import replace

import pytest

from grainscope.case import Case, CaseError, Details, Judgement, add_files
from grainscope.case.handover.replay import replay
from grainscope.case.handover.verification import verify
from grainscope.case.review.people import Person, Role
from grainscope.case.versions import comparisons
from grainscope.case.versions.links import Pair, VersionStanding, differences, sources, version_standings
from grainscope.case.versions.search import update_versions
from grainscope.errors import Cancelled
from grainscope.photo.origin.names import Kind
from grainscope.photo.origin.signatures import as_json, learn, own_folder, sample_of
from tests.photo_files import exif, exif_with_thumbnail
from tests.shots import edited, file_of, resized, scene, shot, write_versions

SOURCE, SENT, EDIT = 1, 2, 3


@pytest.fixture
def files(tmp_path):
    return write_versions(tmp_path / "phone")


@pytest.fixture
def empty(tmp_path):
    with Case.create(tmp_path / "versions", Details(examiner="Test examiner")) as made:
        yield made


def test_versions_are_grouped_compared_verified_and_replayed(empty, files):
    add_files(empty, files)
    update_versions(empty)
    assert version_standings(empty.ledger, differences(empty.ledger)) == {
        SOURCE: VersionStanding(SOURCE, "source"),
        SENT: VersionStanding(SOURCE, "same", False, "E1"),
        EDIT: VersionStanding(SOURCE, "differs", True, "E1"),
    }
    assert "E3 compared with E1: differs" in [entry.summary for entry in empty.log.entries()]
    head = empty.log.head()
    update_versions(empty)
    assert empty.log.head() == head
    assert not verify(empty).problems
    assert [each.differences for each in replay(empty)] == [(), ()]


def test_replay_notices_a_result_that_the_pictures_do_not_give(empty, files):
    add_files(empty, files[:3])
    true = comparisons.compare(empty, Pair(SOURCE, EDIT))
    comparisons.record(empty, Pair(SOURCE, SENT), true.comparison, [])
    comparisons.record(empty, Pair(SENT, EDIT), replace(true.comparison, regions=true.comparison.regions[:0]), [])
    differences = [each.differences for each in replay(empty)]
    assert differences[:2] == [(), ("Against E1, the outcome was differs, and is now same.",)]
    assert "the masks differ" in differences[2][0]


def test_a_source_that_comes_later_takes_over_and_a_stopped_search_carries_on(empty, files):
    add_files(empty, files[1:3])
    update_versions(empty)
    add_files(empty, files[:1])

    def stop(share):
        if share > 0.6:
            raise Cancelled

    with pytest.raises(Cancelled):
        update_versions(empty, stop, jobs=1)  # Side by side, both pairs could end before the next report.
    update_versions(empty)
    assert {
        each: (it.group, it.role) for each, it in version_standings(empty.ledger, differences(empty.ledger)).items()
    } == {
        1: (3, "same"),
        2: (3, "differs"),
        3: (3, "source"),
    }


def test_only_an_examiner_judges_and_with_a_reason(empty, files):
    add_files(empty, files[:3])
    pair = comparisons.compare(empty, Pair(SOURCE, EDIT)).pair
    comparisons.compare(empty, Pair(SOURCE, SENT))
    for refused in (pair, Judgement.DISMISSED, " "), (Pair(SOURCE, SENT), Judgement.CONFIRMED, "Why not"):
        with pytest.raises(CaseError):
            comparisons.judge(empty, *refused)
    comparisons.judge(empty, pair, Judgement.DISMISSED, "A sticker")
    assert comparisons.judgement(empty, pair).reason == "A sticker"
    assert EDIT not in version_standings(empty.ledger, differences(empty.ledger))
    comparisons.judge(empty, pair, Judgement.OPEN)
    assert version_standings(empty.ledger, differences(empty.ledger))[EDIT].differs
    empty.people.add(Person("Test reviewer", Role.REVIEWER))
    empty.people.work_as("Test reviewer")
    with pytest.raises(CaseError, match="is a reviewer"):
        comparisons.judge(empty, pair, Judgement.CONFIRMED, "Plain to see")


def test_a_file_is_compared_with_the_old_thumbnail_that_it_carries(empty, tmp_path):
    pixels = shot(scene(1))
    path = tmp_path / "edited.jpg"
    path.write_bytes(file_of(edited(pixels), exif=exif_with_thumbnail(resized(pixels, 1 / 3))))
    add_files(empty, [path])
    update_versions(empty)
    assert [(each.stands, each.reference) for each in differences(empty.ledger)] == [(True, "the thumbnail inside E1")]
    assert [each.differences for each in replay(empty)] == [()]


@pytest.mark.parametrize("as_its_camera_writes", [False, True])
def test_an_unlisted_picture_is_compared_unless_the_camera_put_it_there(empty, tmp_path, as_its_camera_writes):
    pixels = shot(scene(1))
    data = file_of(edited(pixels), exif=exif(Make="Acme", Model="Duo"))
    if as_its_camera_writes:
        own_folder().mkdir(parents=True)
        (own_folder() / "camera.json").write_text(as_json(learn([sample_of(data, "camera", Kind.CAMERA)])), "utf-8")
    (tmp_path / "photo.jpg").write_bytes(data + file_of(resized(pixels, 1 / 2)))
    add_files(empty, [tmp_path / "photo.jpg"])
    update_versions(empty)
    assert [each.stands for each in differences(empty.ledger)] == ([] if as_its_camera_writes else [True])


def test_identical_files_join_their_first_and_are_read_and_compared_once(empty, files, tmp_path, monkeypatch):
    twins = [shutil.copy(files[number], tmp_path / f"twin{number}.jpg") for number in (2, 4)]
    add_files(empty, [*files, *twins])
    measure, pairs = comparisons.measured, []
    monkeypatch.setattr(
        comparisons, "measured", lambda case, pair, *rest: pairs.append(pair) or measure(case, pair, *rest)
    )
    update_versions(empty)
    assert sources(empty.ledger) == {1: 1, 2: 1, 3: 1, 6: 1, 5: 5, 7: 5}
    assert [each.pair.questioned for each in differences(empty.ledger)] == [3, 6]
    assert sorted(each.questioned for each in pairs) == [2, 3, 7]
    assert empty.records.all("version_index")[0].facts["exhibits"] == [1, 2, 3, 4, 5]
