from grainscope_app.cli.wildcards import expanded


def test_patterns_become_files_and_all_else_stays_as_typed(tmp_path):
    folder = tmp_path / "card [1]"
    folder.mkdir()
    for name in ("b.jpg", "a.jpg", "c.png"):
        (folder / name).touch()
    plain = ["--out", "IMG[1].jpg", "Was it %PATH% or ~?", str(folder / "*.gif")]
    assert expanded([str(folder / "*.jpg"), *plain]) == [str(folder / "a.jpg"), str(folder / "b.jpg"), *plain]
