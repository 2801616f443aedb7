import numpy as np

from grainscope.versions import signature
from grainscope.versions.grouping import find_groups, group_files
from grainscope.versions.signature import Signature
from tests.shots import edited, file_of, on_a_screen, resized, scene, shot


def grouped(files, settled=None):
    signatures = {number: Signature.of(data) for number, data in enumerate(files)}
    stored = signature.from_bytes(signature.to_bytes(signatures))
    return [(group.source, sorted(group.others)) for group in find_groups(stored, files.__getitem__, settled=settled)]


def test_copies_and_edits_join_their_source_and_no_other():
    files = []
    for seed in 1, 2:
        pixels = shot(scene(seed), seed)
        copies = (
            resized(pixels, 0.4),
            pixels[50:-50, 70:-70],
            pixels.swapaxes(0, 1),
            on_a_screen(pixels),
            edited(pixels),
        )
        files += [*(file_of(each, 80) for each in copies), file_of(pixels, 97)]
    assert grouped([*files, file_of(shot(scene(3), 3))]) == [(5, [0, 1, 2, 3, 4]), (11, [6, 7, 8, 9, 10])]


def test_thumbnails_do_not_join_the_shots_of_a_burst():
    shots = [shot(np.roll(scene(1), seed, axis=1), seed) for seed in range(3)]
    files = [file_of(each, 95) for each in shots] + [file_of(resized(each, 0.35), 75) for each in shots]
    assert grouped(files) == [(0, [3]), (1, [4]), (2, [5])]


def test_a_better_source_takes_over_a_settled_group():
    pixels = shot(scene(1))
    files = [file_of(resized(pixels, factor)) for factor in (0.7, 0.5, 1)]
    assert grouped(files, settled={0: 0, 1: 0}) == [(2, [0, 1])]


def test_files_that_are_blank_tiny_or_unreadable_stop_nothing(tmp_path):
    blank = file_of(np.zeros((40, 40, 3), np.uint8))
    contents = [b"no picture", blank, file_of(np.zeros((1, 1, 3), np.uint8)), *[file_of(shot(scene(1)))] * 2]
    paths = [tmp_path / f"{number}.jpg" for number in range(len(contents))]
    for path, data in zip(paths, contents, strict=True):
        path.write_bytes(data)
    groups, problems = group_files(paths)
    assert ([group.members for group in groups], list(problems)) == ([(3, 4)], [0])
    assert group_files(paths[:3])[0] == group_files([])[0] == []
