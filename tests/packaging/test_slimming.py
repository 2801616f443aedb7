import struct
from pathlib import Path

from grainscope.evaluation.text_edits import fonts


def test_the_macos_bundle_holds_nothing_of_opencv_s_ffmpeg(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "packaging/bundle")
    import slimming
    import stand_ins

    own = ["libavcodec.61.dylib", "libavif.16.dylib", "libx264.164.dylib", "libpostproc.58.dylib", "libdav1d.7.dylib"]
    names = [*(f"cv2/.dylibs/{name}" for name in own), "av/.dylibs/libdav1d.7.dylib", "av/.dylibs/libavcodec.62.dylib"]
    binaries = [(name, f"/wheels/{name}", "BINARY") for name in names]
    links = [(name, f"cv2/.dylibs/{name}", "SYMLINK") for name in own]
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "darwin")
        patch.setattr(slimming, "stand_in", lambda library, _: stand_ins.is_replaced(library) and "empty")
        kept, _ = slimming.slimmed(binaries + links, [], tmp_path)
    assert {name: source.removeprefix("/wheels/") for name, source, _ in kept} == {
        "cv2/.dylibs/libavcodec.61.dylib": "empty",
        **{name: name for name in (names[1], *names[-2:])},
        **{name: f"cv2/.dylibs/{name}" for name in own[:2]},
        "libdav1d.7.dylib": "av/.dylibs/libdav1d.7.dylib",
    }


def test_icu_s_data_keeps_its_other_items_whole_in_order_and_aligned(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "packaging/bundle")
    from icu import without_unread

    header = struct.pack("=H", 16).ljust(16, b"h")
    names = b"icu/coll/de.res\0icu/curr/de.res\0icu/coll/fr.res\0".ljust(52, b"\0")
    whole = struct.pack("=7I", 3, 28, 80, 44, 96, 60, 128) + names + b"c" * 16 + b"x" * 32 + b"z" * 16
    kept = struct.pack("=5I", 2, 20, 64, 36, 80) + b"icu/coll/de.res\0icu/coll/fr.res\0".ljust(44, b"\0")
    assert without_unread(header + whole) == header + kept + b"c" * 16 + b"z" * 16


def test_the_fonts_of_the_self_test_stay(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "packaging/bundle")
    from slimming import _wanted

    assert all(_wanted(str(font)) for font in fonts())
    assert not _wanted("matplotlib/mpl-data/fonts/ttf/DejaVuSerif-Bold.ttf")
