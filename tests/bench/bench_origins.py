"""How often origins and observations are right, with signatures that never saw the file's own source.

usage: python -m tests.bench.bench_origins CORPUS DATA [--verbose]

Only the originals are decoded, to judge their thumbnails. A file's name has no say in its origins; it is given for
the date that it may hold.
"""

import csv
import runpy
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from grainscope.photo import read_photo
from grainscope.photo.embedded_thumbnail import compare_thumbnail
from grainscope.photo.evidence import read_evidence
from grainscope.photo.observations import observe
from grainscope.photo.origin.names import Kind, kind_of
from grainscope.photo.origin.signatures import UNKNOWN, Catalogue, known_signatures, learn

BUILDER = runpy.run_path(str(Path(__file__).parents[2] / "packaging/rebuild_signatures.py"))
SUGGESTS_EDIT = frozenset({"generated", "thumbnail", "credentials", "editor", "structure", "cropped", "size", "dates"})


def main(corpus, data, verbose):
    with (data / "corpus.tsv").open(encoding="utf-8") as listing:
        rows = {corpus / row["path"]: row for row in csv.DictReader(listing, delimiter="\t")}
    samples = list(BUILDER["corpus_samples"](corpus, data))
    learnt = learn(sample for _, sample in samples)
    programs = [each for each in known_signatures().signatures if each not in learnt]

    def source(path):
        return rows[path]["source"] if path in rows else path.relative_to(data).parts[0]

    @cache
    def without(left_out):
        return Catalogue([*programs, *learn(sample for path, sample in samples if source(path) != left_out)])

    def examined(path):
        first_name = Path(rows[path]["source_path"]).name if path in rows else path.name
        evidence = read_evidence(path.read_bytes(), first_name, signatures=without(source(path)))
        return [each.key for each in evidence.origins], evidence

    for folder, origin in BUILDER["ROUTES"].items():
        found = [examined(path)[0] for path in sorted((corpus / "routes" / folder).rglob("*.*"))]
        print(f"{folder:28} among the first two: {sum(origin in keys[:2] for keys in found)} of {len(found)}")
        if verbose:
            print("   ", dict(Counter(" ".join(keys) for keys in found)))
    tallies = defaultdict(Counter)
    for path, sample in samples:
        if sample.origin in ("camera", UNKNOWN):
            keys, evidence = examined(path)
            tally = tallies["originals" if sample.origin else "files from anywhere"]
            tally.update(["files", *(f"first origin {key}" for key in keys[:1])])
            tally["put down to a messenger"] += any(kind_of(key) is Kind.MESSENGER for key in keys)
            if sample.origin:
                thumbnail = compare_thumbnail(photo := read_photo(path), evidence.metadata)
                observations = observe(photo, evidence, bool(thumbnail and thumbnail.differs))
                against = [each for each in observations if each.key in SUGGESTS_EDIT | {"date_conflict"}]
                tally["an edit suggested, or dates in conflict"] += bool(against)
                tally.update(f"observed {each.key}" for each in observations)
                for each in against if verbose else ():
                    print("   ", path.name, each.statement[:210])
    for name, tally in tallies.items():
        print(name, *(f"    {what}: {count}" for what, count in sorted(tally.items())), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), "--verbose" in sys.argv)
