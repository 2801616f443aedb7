import numpy as np
from PIL import Image
from PySide6.QtWidgets import QMessageBox

from grainscope_app.window.controllers.exporting import LayerChooser
from tests.app.window.driving import PATCH, dialog, examine, on_screen, settle


def test_every_layer_exports_at_full_size_even_before_it_was_shown(analysed, choose_file, tmp_path, photos):
    page = examine(analysed, "IMG_10.png")
    for layer in page.examination.stack:
        path = choose_file(tmp_path / f"{layer.spec.key}.png")
        analysed.commands["export-layer"].trigger()
        chooser = dialog(LayerChooser)
        chooser.layer.setCurrentIndex(chooser.layer.findData(layer.spec.key))
        chooser.submit_button.click()
        settle(analysed)
        with Image.open(path) as picture:
            assert picture.size == (144, 96)
            assert layer.spec.caption in picture.text["Description"]
    assert np.array_equal(Image.open(tmp_path / "photo.png"), Image.open(photos / "IMG_10.png"))
    left, top, width, height = PATCH
    assert Image.open(tmp_path / "mask.png").getchannel("A").getbbox() == (left, top, left + width, top + height)
    assert "exported" in analysed.session.case.log.entries()[-1].summary


def test_a_view_exports_as_it_is_seen(analysed, choose_file, tmp_path):
    page = examine(analysed, "IMG_10.png")
    choose_file(tmp_path / "view")
    analysed.commands["export-view"].trigger()
    settle(analysed)
    assert np.array_equal(Image.open(tmp_path / "view.png").convert("RGB"), on_screen(page.canvas))


def test_an_export_never_replaces_the_evidence(analysed, choose_file, photos):
    examine(analysed, "IMG_10.png")
    before = choose_file(photos / "IMG_10.png").read_bytes()
    analysed.commands["export-view"].trigger()
    assert "is the source of" in dialog(QMessageBox).text()
    assert (photos / "IMG_10.png").read_bytes() == before
