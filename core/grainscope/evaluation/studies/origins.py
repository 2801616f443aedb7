"""How often origins and observations are right, with signatures that never saw the file's own source.

A file's name has no say in its origins; it is given for the date that it may hold.
"""

from collections import defaultdict
from functools import cache

from grainscope.evaluation.studies.collection import Collection, Listed
from grainscope.evaluation.studies.contract import Report, tally
from grainscope.evaluation.studies.signatures import ROUTES, corpus_samples
from grainscope.photo import read_photo
from grainscope.photo.embedded_thumbnail import compare_thumbnail
from grainscope.photo.evidence import FileEvidence, read_evidence
from grainscope.photo.observations import observe
from grainscope.photo.origin.names import Kind, kind_of
from grainscope.photo.origin.signatures import UNKNOWN, Catalogue, known_signatures, learn
from grainscope.runtime.work import Progress

AGAINST = {"generated", "thumbnail", "credentials", "editor", "structure", "cropped", "size", "dates", "date_conflict"}
"""The observations that suggest an edit, or dates in conflict."""


def run(collection: Collection, progress: Progress) -> Report:
    samples = list(corpus_samples(collection))
    learnt = learn(sample for _, sample in samples)
    programs = [each for each in known_signatures().signatures if each not in learnt and not each.own]

    @cache
    def without(source: str) -> Catalogue:
        return Catalogue([*programs, *learn(sample for file, sample in samples if file.source != source)])

    def examined(file: Listed) -> FileEvidence:
        return read_evidence(file.path.read_bytes(), file.first_name, signatures=without(file.source))

    named: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for folder, origin in (ROUTES | {"screenshots": "screenshot"}).items():
        for file in collection.files(folder) if kind_of(origin) is not Kind.EDITOR else ():
            named[origin][file.source].append(origin in [each.key for each in examined(file).origins[:2]])
    as_sent, doubted = defaultdict(list), []
    for number, (file, sample) in enumerate(samples):
        progress(number / len(samples))
        if sample.origin in ("camera", UNKNOWN):
            evidence = examined(file)
            as_sent[sample.origin].append(any(kind_of(each.key) is Kind.MESSENGER for each in evidence.origins))
            if sample.origin == "camera":
                doubted.append(_is_doubted(file, evidence))
    routes = {
        origin: {
            "files": tally(each for own in sources.values() for each in own),
            "sources": tally(2 * sum(own) > len(own) for own in sources.values()),
        }
        for origin, sources in named.items()
    }
    table = {
        "routes": routes,
        "originals_as_sent": tally(as_sent["camera"]),
        "originals_doubted": tally(doubted),
        "others_as_sent": tally(as_sent[UNKNOWN]),
    }
    return Report({"origin_rates": table})


def _is_doubted(original: Listed, evidence: FileEvidence) -> bool:
    thumbnail = compare_thumbnail(photo := read_photo(original.path), evidence.metadata)
    return any(each.key in AGAINST for each in observe(photo, evidence, bool(thumbnail and thumbnail.differs)))
