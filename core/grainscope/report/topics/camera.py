"""Matches with cameras' fingerprints, groups by likely sensor, and reference photos as controls."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from itertools import groupby

from grainscope.camera import CAVEAT, controls
from grainscope.camera.rates import camera_rates
from grainscope.camera.results import RESIZED_THRESHOLD, THRESHOLD, match_words
from grainscope.case import StoredFingerprint, readable_time
from grainscope.case.cameras import groups
from grainscope.case.cameras.controls import FIRING_HEADINGS, TRAIT_HEADINGS, StoredControl, controls_of
from grainscope.case.cameras.register import ATTRIBUTION, StoredMatch
from grainscope.case.storage.format_1 import WordedResult, worded_results
from grainscope.decision.corrections import CORRECTED
from grainscope.report.blocks import Block, caution, facts, figure, heading, paragraph, register, table
from grainscope.report.figures import Figures
from grainscope.report.panels import whole_layer
from grainscope.report.topics import Topic
from grainscope.runtime.text import capitalised

MAP_SIDE = 560
_NO_CAMERA = "Match none of the case's cameras"
_OLD_METHOD = (
    f"{capitalised(CORRECTED)}. This result was made by an earlier version, which could match a photo from another "
    "camera when the photo and the fingerprint differed in size. It is kept as it was recorded; do not rely on it."
)
_METHOD = (
    "Each pixel of a camera's sensor is a little more or less sensitive than its neighbours, and this pattern is "
    "faintly present in every photo that it takes. The camera's fingerprint is estimated by averaging the noise of "
    "reference photos that it is known to have taken, and removing what all cameras of a model share. An exhibit's "
    "noise is then correlated with the fingerprint, in every turn and at every place where one fits inside the other. "
    "The best agreement is set against what chance gives at that place; the ratio is the PCE, and a match needs more "
    f"than {THRESHOLD:.0f}. A resized copy is compared with the fingerprint shrunk to its size, at one place only, and "
    f"needs more than {RESIZED_THRESHOLD:.0f}. Grouping compares the exhibits' noise with one another in the same way, "
    "and so finds the cameras among a case's own originals; a photo and those of the same scene are then left out of "
    "the fingerprint that it is compared with. A match does not "
    "show who took the photo or when, nor that all of it is unaltered; a fingerprint can also be copied into a "
    "picture."
)
_REFERENCES = (
    "J. Lukáš, J. Fridrich and M. Goljan, Digital camera identification from sensor pattern noise, IEEE Transactions "
    "on Information Forensics and Security, 2006. M. Goljan, J. Fridrich and T. Filler, Large scale test of sensor "
    "fingerprint camera identification, Proceedings of SPIE, 2009."
)


class CameraTopic(Topic):
    order = 40

    @cached_property
    def _fingerprints(self) -> dict[str, StoredFingerprint]:
        return {each.key: each for each in self.case.cameras.fingerprints()}

    @cached_property
    def _matches(self) -> list[StoredMatch]:
        return self.case.cameras.matches()

    @cached_property
    def _grouping(self) -> groups.StoredGrouping | None:
        return groups.latest_grouping(self.case)

    @cached_property
    def _labels(self) -> dict[int, str]:
        return {each.id: each.label for each in (*self.case.exhibits.all(), *self.case.exhibits.references())}

    def exhibit(self, exhibit: int, figures: Figures) -> list[Block]:
        matches = self.case.cameras.matches(exhibit)
        blocks = [block for each in matches for block in self._match(each, figures)]
        blocks += [paragraph(CAVEAT, small=True)] if matches else []
        blocks += [block for each in controls_of(self.case, exhibit) for block in _control(each)]
        return blocks + [block for each in self._in_words(exhibit) for block in _as_recorded(each)]

    def whole_case(self, in_full: Collection[int]) -> list[Block]:
        blocks = [*self._overview(), *self._groups()]
        for control in controls_of(self.case):
            blocks += [] if control.exhibit in in_full else _control(control, self._label(control.exhibit))
        for each in self._in_words(None):
            blocks += [] if each.exhibit in in_full else _as_recorded(each, self._label(each.exhibit))
        return blocks

    def reliability(self) -> list[Block]:
        used = {
            "match": self._matches,
            "resized": any(each.scale < 1 for each in self._matches),
            "group": self._grouping,
        }
        sentences = (
            [paragraph(words) for kind, words in camera_rates().items() if used[kind]] if any(used.values()) else []
        )
        if any(each.corrected for each in self._matches):
            sentences.append(paragraph(f"These rates do not hold for results marked “{CORRECTED}”."))
        return [heading("Camera fingerprints"), *sentences] if sentences else []

    def methods(self) -> list[Block]:
        if not (self._matches or self._grouping):
            return []
        return [heading("Camera fingerprints"), paragraph(_METHOD), paragraph(_REFERENCES, "References.", small=True)]

    def glossary(self) -> dict[str, str]:
        terms = {
            "Fingerprint (of a camera)": "The faint pattern of more and less sensitive pixels that one sensor leaves.",
            "PCE": "Peak-to-correlation energy: how well a photo's noise agrees with a fingerprint, over what chance "
            f"gives. Unrelated photos give up to about 40, and a match needs more than {THRESHOLD:.0f}, or "
            f"{RESIZED_THRESHOLD:.0f} for a resized copy. It is no probability.",
            "Reference photo": "A photo from which a camera's fingerprint is made: one that the camera is known to "
            "have taken, or an exhibit whose noise agrees with that of its other photos.",
        }
        return terms if self._matches or self._grouping else {}

    def appendix(self) -> list[Block]:
        entries = [
            (f"{self._labels[each.exhibit]}, {self._camera(each)}: {each.words}", each.reason)
            for each in sorted(self._matches, key=lambda each: each.exhibit)
            if each.kind != ATTRIBUTION
        ]
        attributed = defaultdict(list)
        for each in sorted(self._matches, key=lambda each: each.exhibit):
            if each.kind == ATTRIBUTION:
                title = f"Match {self._camera(each)}{', resized' * (each.scale < 1)}" if each.matched else _NO_CAMERA
                attributed[title].append(f"{self._labels[each.exhibit]} (PCE {round(each.pce or 0):,})")
        entries += [(title, ", ".join(labels)) for title, labels in sorted(attributed.items())]
        entries += [
            (
                f"References of {_named(each)}, {readable_time(each.time)}",
                ", ".join(map(self._labels.__getitem__, each.references)),
            )
            for each in self._fingerprints.values()
            if each.sorted_from
        ]
        return [heading("Every comparison with a camera's fingerprint"), register(entries)] if entries else []

    def _match(self, match: StoredMatch, figures: Figures) -> list[Block]:
        closest = (
            "Closest of the case's cameras, " if match.kind == ATTRIBUTION and not match.matched else "Fingerprint of "
        )
        blocks = [heading(f"{closest}{self._camera(match)}: {match_words(match.matched)}")]
        blocks += [caution(_OLD_METHOD)] if match.corrected else []
        about = [
            ("Fingerprint", self._fingerprints[match.fingerprint].origin),
            ("Compared", readable_time(match.time)),
        ]
        blocks += [paragraph(match.reason), facts(about)]
        if layer := self.case.cameras.layer(match):
            panels = figures.draw(match.file, lambda canvas: [whole_layer(canvas, layer, MAP_SIDE)], match.exhibit)
            blocks.append(
                figure(
                    panels,
                    f"Look for yellow, where the fingerprint is missing. Grey was not measured. {layer.spec.caption}",
                )
            )
        return blocks

    def _overview(self) -> list[Block]:
        rows = []
        for key, fingerprint in self._fingerprints.items():
            if results := list({each.exhibit: each for each in self._matches if each.fingerprint == key}.values()):
                sound = [each.matched for each in results if not each.corrected]
                counts = [
                    f"{match_words(each)}: {sound.count(each):,}" for each in (True, False, None) if each in sound
                ]
                counts += [f"{CORRECTED}: {len(results) - len(sound):,}"] * (len(sound) < len(results))
                rows.append((_named(fingerprint), fingerprint.origin, capitalised("; ".join(counts))))
        overview = table(("Camera", "Fingerprint", "Exhibits"), rows, (2, 4, 3))
        return (
            [heading("Cameras that the exhibits were compared with"), overview, paragraph(CAVEAT, small=True)]
            if rows
            else []
        )

    def _groups(self) -> list[Block]:
        if not (grouping := self._grouping):
            return []
        entries = [
            (name, ", ".join(self._labels[each] for each in members)) for name, members in grouping.groups.items()
        ]
        return [
            heading(groups.TITLE),
            paragraph(grouping.statement),
            register(entries),
            paragraph(CAVEAT, small=True),
        ]

    def _in_words(self, exhibit: int | None) -> list[WordedResult]:
        """Those that no other part prints."""
        known = {"result", "members", "firings"}
        kept = worded_results(self.case.ledger, exhibit)
        return [
            each for each in kept if each.kind not in ("match", "group", "control") or not known & each.facts.keys()
        ]

    def _camera(self, match: StoredMatch) -> str:
        return self._fingerprints[match.fingerprint].camera

    def _label(self, exhibit: int | None) -> str:
        return f"{self._labels[exhibit]}: " if exhibit else ""


def _named(fingerprint: StoredFingerprint) -> str:
    return f"{fingerprint.camera} ({fingerprint.sorted_from})" if fingerprint.sorted_from else fingerprint.camera


def _control(control: StoredControl, prefix: str = "") -> list[Block]:
    return [
        heading(prefix + control.title),
        paragraph(control.statement),
        table(FIRING_HEADINGS, control.firings),
        table(TRAIT_HEADINGS, control.agreements, (3, 2, 4, 5)),
        paragraph(controls.CAVEAT, small=True),
    ]


def _as_recorded(comparison: WordedResult, prefix: str = "") -> list[Block]:
    blocks = [
        heading(prefix + comparison.title),
        paragraph(f"{comparison.statement} ({readable_time(comparison.time)})"),
    ]
    for _, rows in groupby(comparison.rows, key=len):
        blocks.append(facts([(row[0], "; ".join(row[1:])) for row in rows]))
    return [*blocks, paragraph(comparison.caveat, small=True)] if comparison.caveat else blocks
