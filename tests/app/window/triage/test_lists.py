"""Hash lists and the plot of positions, in triage."""

import hashlib

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.app.window.driving import listed, settle
from tests.photo_files import encoded, exif, picture

LEFT = Qt.MouseButton.LeftButton


def test_notable_files_come_first_and_known_ones_can_be_hidden(analysed, photos, choose_file, tmp_path):
    for listing, names in {"known": ["IMG_10.png", "IMG_9.png"], "notable": ["sent/=1+1.png"]}.items():
        hashes = (hashlib.md5((photos / name).read_bytes()).hexdigest() for name in names)
        choose_file(tmp_path / listing).write_text("\n".join(hashes))
        analysed.commands[f"hashes-{listing}"].trigger()
        settle(analysed)
    assert listed(analysed)[:3] == ["=1+1.png", "IMG_10.png", "IMG_9.png"]
    analysed.commands["hide-known"].trigger()
    assert listed(analysed) == ["=1+1.png", "IMG_10.png", "broken.jpg"]  # One with a finding is never hidden.


def test_the_plot_chooses_an_exhibit_and_narrows_the_list(empty_case, tmp_path):
    (tmp_path / "roll").mkdir()
    for number, (north, east) in enumerate([(10, 10), (10, 11), (14, 30)]):
        gps = {
            "GPSLatitudeRef": "N",
            "GPSLatitude": (north, 0, 0),
            "GPSLongitudeRef": "E",
            "GPSLongitude": (east, 0, 0),
        }
        (tmp_path / f"roll/{number}.jpg").write_bytes(encoded(picture(number), exif=exif(gps=gps)))
    empty_case.open_paths([tmp_path / "roll"])
    settle(empty_case)
    places = empty_case.workspace.triage.places
    assert not places.isVisible()
    empty_case.commands["places"].trigger()
    QTest.qWait(20)
    at = {row.name: QPoint(*map(round, point)) for row, point in zip(places.rows, places.points(), strict=True)}
    assert at["2.jpg"].x() > at["1.jpg"].x() > at["0.jpg"].x()
    assert at["2.jpg"].y() < at["0.jpg"].y()
    QTest.mouseClick(places, LEFT, pos=at["2.jpg"])
    assert empty_case.workspace.exhibits.rows[empty_case.session.exhibit].name == "2.jpg"
    QTest.mousePress(places, LEFT, pos=at["0.jpg"] - QPoint(9, 9))
    QTest.mouseRelease(places, LEFT, pos=at["1.jpg"] + QPoint(9, 9))
    assert sorted(listed(empty_case)) == ["0.jpg", "1.jpg"]
    assert not places.grab().isNull()
    empty_case.commands["clear-filters"].trigger()
    assert len(listed(empty_case)) == 3
