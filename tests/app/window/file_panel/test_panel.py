import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLabel, QPushButton

from grainscope.photo import decode_photo
from grainscope_app.window.examine.file_tab import FileTab
from grainscope_app.window.file_panel.panel import FilePanel
from tests.app.window.driving import examine, listed, settle, until
from tests.photo_files import CAMERA_EXIF, authority, encoded, exif, exif_with_thumbnail, picture, signed


@pytest.fixture
def panel(qtbot):
    panel = FilePanel()
    qtbot.addWidget(panel)
    panel.resize(320, 600)
    panel.show()
    return panel


def shown(qtbot, panel, data=None):
    if data:
        panel.show_photo(decode_photo(data))
    qtbot.waitUntil(lambda: panel.shown is not None, timeout=60_000)
    return words(panel)


def words(panel):
    pages = (panel.overview.widget(), panel.structure.widget())
    return "\n".join(label.text() for page in pages for label in page.findChildren(QLabel))


def press(panel, text):
    next(each for each in panel.overview.widget().findChildren(QPushButton) if each.text() == text).click()


def test_it_shows_what_is_recorded_and_how_the_file_is_made(qtbot, panel):
    text = shown(qtbot, panel, encoded(picture(), quality=83, exif=CAMERA_EXIF) + b"hidden")
    for expected in ("Acme One", "33.860000° S", "83 (libjpeg's", "SOF0", "Quantisation: luminance", "6 bytes"):
        assert expected in text


def test_the_thumbnail_stands_beside_the_photo_and_fits(qtbot, panel):
    text = shown(qtbot, panel, encoded(picture(1), exif=exif_with_thumbnail(picture(2))))
    assert "Thumbnail shows something else" in text
    pictures = [each.accessibleName() for each in panel.overview.findChildren(QLabel) if not each.pixmap().isNull()]
    assert pictures == ["Thumbnail", "Photo", "Difference"]
    assert all(page.widget().minimumSizeHint().width() <= 310 for page in (panel.overview, panel.structure))


def test_search_narrows_the_fields(qtbot, panel):
    shown(qtbot, panel, encoded(picture(), exif=CAMERA_EXIF))
    listing = panel.listing
    qtbot.keyClicks(listing.search, "acme MODEL")
    assert listing.count.text() == "1 of 8 fields"
    listing.tree.setCurrentItem(listing.tree.topLevelItem(0).child(0))
    assert listing.in_full.toPlainText() == "Model\nAcme One"


def test_metadata_stays_text(qtbot, panel):
    text = shown(qtbot, panel, encoded(picture(), exif=exif(Model="<b>x</b>\u202e".encode())))
    assert "<b>x</b>[U+202E]" in text
    assert all(
        each.textFormat() == Qt.TextFormat.PlainText for each in panel.overview.findChildren(QLabel) if each.text()
    )


def test_another_photo_never_shows_the_last_ones_details(qtbot, panel):
    shown(qtbot, panel, encoded(picture(), exif=CAMERA_EXIF))
    panel.show_photo(decode_photo(encoded(picture(), exif=exif(Model="Second"))))
    assert "Acme" not in words(panel)
    assert "Third" in shown(qtbot, panel, encoded(picture(), exif=exif(Model="Third")))
    panel.show_photo(None)
    assert (panel.shown, panel.listing.tree.topLevelItemCount()) == (None, 0)


def test_a_trust_list_is_chosen_recorded_and_forgotten(qtbot, panel, tmp_path, monkeypatch):
    path = tmp_path / "list.pem"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    assert "Valid, unknown signer" in shown(qtbot, panel, signed(encoded(picture())))
    path.write_text("no certificate")
    press(panel, "Trust list…")
    assert "is no trust list" in shown(qtbot, panel)
    path.write_text(authority()[0])
    press(panel, "Trust list…")
    assert "Valid, trusted signer" in shown(qtbot, panel)
    with qtbot.waitSignal(panel.trust_checked) as signal:
        press(panel, "Add to case")
    assert signal.args == [path]
    press(panel, "Forget")
    assert "Valid, unknown signer" in shown(qtbot, panel)


def test_origin_and_times_are_shown_with_the_name_apart(qtbot, panel):
    panel.show_photo(decode_photo(encoded(picture(), exif=CAMERA_EXIF)), "IMG-20240526-WA0005.jpg")
    text = shown(qtbot, panel)
    for expected in ("As libjpeg writes", "Apart from that, it is named as WhatsApp", "2020-05-06 07:08:09+02:00"):
        assert expected in text


def test_a_carried_picture_is_shown_and_becomes_an_exhibit(empty_case, tmp_path):
    (tmp_path / "a.jpg").write_bytes(encoded(picture(1)) + encoded(picture(2, (40, 60))))
    empty_case.open_paths([tmp_path / "a.jpg"])
    settle(empty_case)
    page = examine(empty_case, "a.jpg")
    page.tabs.setCurrentWidget(tab := page.findChild(FileTab))
    until(lambda: tab.panel.shown)
    tab.panel.tabs.setCurrentWidget(inside := tab.panel.inside)
    until(lambda: "60 × 40 pixels" in [each.text() for each in inside.widget().findChildren(QLabel)])
    assert inside.widget().minimumSizeHint().width() <= 310
    inside.widget().findChild(QPushButton).click()
    until(lambda: "a unlisted.jpg" in listed(empty_case))
