"""Sort many pictures into groups that each come from one exposure.

The index and the keypoints gather the pictures of one scene. There, each picture, the best first, joins the one source
that it lies on best, or becomes a source itself. So a thumbnail that fits two shots of a burst cannot join them.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np

from grainscope.batch import for_each_photo
from grainscope.photo import UnreadablePhoto, registration
from grainscope.photo.reading import read_file
from grainscope.runtime.work import Progress, in_parallel, part, unwatched
from grainscope.versions.alignment import is_framed
from grainscope.versions.comparison import compare_pictures
from grainscope.versions.exposure import SEPARATE_GRAIN
from grainscope.versions.index import candidate_pairs
from grainscope.versions.picture import Picture
from grainscope.versions.signature import Signature, reduced_picture

MIN_MATCHES = 8
ENOUGH_VOTES = 30
"""Of shared keypoints, to need no check of their places. On a repeated pattern that check fails."""
MIN_ICON_LIKENESS = 0.97
MAX_MISSES = 6
"""A picture's candidates are given up after so many that share nothing with it."""
SOURCES_WEIGHED, SOURCES_COMPARED = 16, 3
AT_ONCE = 8
RIVAL = 0.7
"""A source with this share of the matches of one that fits may fit better still."""
READING_SIDE, SCREENING_PIXELS, SEARCHES = 900, 600_000, ((256, 500),)


@dataclass(frozen=True)
class Group:
    source: int
    """The member that has lost the least, as far as its size and metadata tell."""
    others: tuple[int, ...]

    @property
    def members(self) -> tuple[int, ...]:
        return self.source, *self.others


def group_files(
    paths: Sequence[Path], progress: Progress = unwatched, jobs: int | None = None
) -> tuple[list[Group], dict[int, str]]:
    """The groups, by position in `paths`; and for each file that could not be read, why."""
    signatures, problems = read_signatures(dict(enumerate(paths)), part(progress, 0, 0.5), jobs)
    return find_groups(signatures, lambda number: read_file(paths[number]), part(progress, 0.5, 1)), problems


def read_signatures(
    paths: Mapping[int, Path], progress: Progress, jobs: int | None = None, inverted: Container[int] = ()
) -> tuple[dict[int, Signature], dict[int, str]]:
    numbers = list(paths)
    signatures, problems = {}, {}

    def read(index: int, _: Progress) -> Signature | str:
        try:
            return Signature.of(read_file(paths[numbers[index]]), numbers[index] in inverted)
        except UnreadablePhoto as error:
            return str(error)

    for done, (index, found) in enumerate(for_each_photo(list(paths.values()), read, jobs), 1):
        if isinstance(found, str):
            problems[numbers[index]] = found
        else:
            signatures[numbers[index]] = found
        progress(done / len(numbers))
    return signatures, problems


def find_groups(
    signatures: Mapping[int, Signature],
    read: Callable[[int], bytes],
    progress: Progress = unwatched,
    settled: Mapping[int, int] | None = None,
) -> list[Group]:
    """Groups of two or more, ordered by their lowest number.

    `read` gives a picture's file. `settled` gives the source of each picture that was grouped before, or itself if it
    stood alone: those are compared with new pictures only.
    """
    numbers = sorted(signatures)
    new = np.array([number not in (settled or ()) for number in numbers], bool)
    pairs = candidate_pairs([signatures[number] for number in numbers], new, part(progress, 0, 0.2))
    votes: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for first, second, count in pairs:
        votes[numbers[first]][numbers[second]] = votes[numbers[second]][numbers[first]] = count
    sorter = _Sorter(signatures, read, votes, settled or {})
    scenes = sorter.scenes([(numbers[first], numbers[second]) for first, second, _ in pairs], part(progress, 0.2, 0.3))
    total, begun = sum(map(len, scenes)), set[int]()

    def tell(number: int) -> None:
        begun.add(number)
        progress(0.3 + 0.7 * len(begun) / total)

    groups = [group for found in in_parallel(lambda scene: sorter.groups(scene, tell), scenes) for group in found]
    return sorted(groups, key=lambda group: min(group.members))


@dataclass(frozen=True)
class _Sorter:
    signatures: Mapping[int, Signature]
    read: Callable[[int], bytes]
    votes: Mapping[int, Mapping[int, int]]
    settled: Mapping[int, int]

    def scenes(self, pairs: list[tuple[int, int]], progress: Progress) -> list[list[int]]:
        from scipy.cluster.hierarchy import DisjointSet

        joined, misses = DisjointSet(sorted(self.signatures)), Counter[int]()
        for number, source in self.settled.items():
            joined.merge(number, source)
        for done, pair in enumerate(pairs):
            if (
                not joined.connected(*pair)
                and min(misses[each] for each in pair) < MAX_MISSES
                and self._may_join(*pair)
            ):
                if self.votes[pair[0]][pair[1]] >= ENOUGH_VOTES or self._affinity(*pair):
                    joined.merge(*pair)
                else:
                    misses.update(pair)
                progress(done / len(pairs))
        return [sorted(scene) for scene in joined.subsets() if len(scene) > 1]

    def groups(self, scene: list[int], tell: Callable[[int], None]) -> list[Group]:
        """Several pictures seek their source at once. Those after one that finds none must seek again."""
        picture = lru_cache(SOURCES_WEIGHED + AT_ONCE)(self._picture)
        source_of: dict[int, int] = {}
        members: dict[int, list[int]] = {}

        @lru_cache(AT_ONCE * SOURCES_WEIGHED)
        def misfit(source: int, number: int) -> float | None:
            tell(number)
            with suppress(UnreadablePhoto):
                return _misfit(picture(source), picture(number))
            return None

        def seek(number: int) -> int | None:
            tell(number)
            return _best_source(self._likely(number, members, source_of), lambda source: misfit(source, number))

        waiting = sorted(scene, key=lambda number: (self.signatures[number].merit, -number), reverse=True)
        count = 1
        while seeking := waiting[len(source_of) :][:count]:
            for number, source in zip(seeking, in_parallel(seek, seeking), strict=True):
                count = 1 if source is None else min(count + 1, AT_ONCE)
                if source is not None or number == seeking[0]:
                    before = self.settled.get(number, number)
                    source_of[number] = source_of.get(before, number) if source is None else source
                    members.setdefault(source_of[number], []).append(number)
                if source is None:
                    break
        return [Group(source, tuple(each[1:])) for source, each in members.items() if len(each) > 1]

    def _likely(self, number: int, sources: Iterable[int], source_of: Mapping[int, int]) -> list[tuple[float, int]]:
        """The sources worth a comparison, each with its affinity, the likeliest first."""
        support = Counter[int]()
        for other, count in self.votes.get(number, {}).items():
            if other in source_of:
                support[source_of[other]] += count + 1
        ranked = dict.fromkeys([*(source for source, _ in support.most_common()), *islice(sources, SOURCES_WEIGHED)])
        weighed = islice((each for each in ranked if self._may_join(each, number)), SOURCES_WEIGHED)
        # A small crop may match another copy, and too few of the source's keypoints.
        found = [(self._affinity(each, number) or float(support[each] >= MIN_MATCHES), each) for each in weighed]
        found = sorted((each for each in found if each[0]), reverse=True)
        # Among the shots of a burst, the icons tell a plain copy's source more surely than a thumbnail's keypoints do.
        likeness = {each: self.signatures[each].likeness(self.signatures[number]) for _, each in found}
        if found and likeness[alike := max(likeness, key=likeness.__getitem__)] >= MIN_ICON_LIKENESS:
            found = [(found[0][0], alike), *(each for each in found if each[1] != alike)]
        return found[: SOURCES_COMPARED if found and found[0][0] > MIN_MATCHES / 2 else SOURCES_WEIGHED]

    def _may_join(self, first: int, second: int) -> bool:
        both_settled = first in self.settled and second in self.settled
        return not (both_settled or self.signatures[first].is_another_shot(self.signatures[second]))

    def _affinity(self, first: int, second: int) -> float:
        """About how many keypoints agree exactly on one transform; 0 if the two have nothing in common."""
        one, other = self.signatures[first], self.signatures[second]
        tolerance = other.keypoints.step
        best = 0.0
        for mirrored in False, True:
            start, end = registration.matches(one.keypoints, other.keypoints, mirrored=mirrored)
            transform, agreeing = registration.consensus(start, end, 2 * tolerance, mirrored=mirrored)
            if agreeing.sum() >= MIN_MATCHES:
                misses = np.linalg.norm(registration.mapped(transform, start) - end, axis=1)[agreeing] / tolerance
                best = max(best, 1 + float(np.sum(1 / (1 + (misses / 0.25) ** 2))))
        likeness = one.likeness(other)
        return best or (likeness if likeness >= MIN_ICON_LIKENESS else 0.0)

    def _picture(self, number: int) -> Picture:
        return reduced_picture(self.read(number), READING_SIDE, self.signatures[number])


def _best_source(likely: list[tuple[float, int]], misfit: Callable[[int], float | None]) -> int | None:
    fits: list[tuple[float, int, float]] = []
    for affinity, source in likely:
        if fits and affinity < RIVAL * fits[0][2]:
            break
        if (found := misfit(source)) is not None:
            fits.append((found, source, affinity))
    return min(fits)[1] if fits else None


def _misfit(source: Picture, other: Picture) -> float | None:
    """How unlike their textures are; None unless they are versions of one picture."""
    examined = compare_pictures(source, other, unwatched, SCREENING_PIXELS, SEARCHES)
    found, overlay = examined.comparison, examined.overlay
    if not found.ground.is_version:
        return None
    if overlay is None:
        return 0.0
    # At this reduced size a steady hand's next shot can pass for a shifted crop, unless the grain is asked too.
    if found.grain < SEPARATE_GRAIN and not is_framed(overlay.transform, source, other):
        return None
    return float(overlay.tracks.errors_unmoved.mean()) if len(overlay.tracks.places) else 1.0
