"""How often an untouched original does not fit the other files of its device.

One owner's files of one model stand for a device, in one folder and under their first names.
"""

from collections import defaultdict

from grainscope.camera.other_files import File, misfits
from grainscope.evaluation.studies.collection import Collection
from grainscope.evaluation.studies.contract import Report, tally
from grainscope.photo.evidence import read_evidence
from grainscope.runtime.work import Progress

KEYS = "build", "order", "gap", "journey"


def run(collection: Collection, progress: Progress) -> Report:
    listed = collection.files("phones", "phone-sensors", "more-cameras", "cameras")
    devices = defaultdict(list)
    for number, each in enumerate(listed):
        progress(number / len(listed))
        evidence = read_evidence(each.path.read_bytes(), each.first_name)
        metadata, original = evidence.metadata, any(origin.key == "camera" for origin in evidence.origins)
        camera = f"{metadata.make} {metadata.model}"
        file = File(number, each.first_name, camera, original, evidence.build, metadata.taken, metadata.position)
        devices[each.source, camera].append(file)
    several = [files for files in devices.values() if len(files) > 1]
    found = {each[:2] for files in several for each in misfits(files)}
    numbers = [each.number for files in several for each in files]
    table = {key: tally((number, key) in found for number in numbers) for key in KEYS}
    table["any"] = tally(any((number, key) in found for key in KEYS) for number in numbers)
    lines = [f"{key}: {listed[number].name}" for number, key in sorted(found)]
    return Report({"other_files_rates": table | {"devices": len(several)}}, lines)
