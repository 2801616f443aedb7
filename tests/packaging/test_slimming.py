from pathlib import Path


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
