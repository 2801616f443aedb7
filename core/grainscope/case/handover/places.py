"""The positions that exhibits record, as a file for a map."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from grainscope.case.case import Case
from grainscope.case.handover.exporting import exported
from grainscope.case.triage import TriageRow
from grainscope.errors import SettingsError
from grainscope.runtime.tables import csv_table
from grainscope.runtime.text import counted, visible

PLACES = "list of places"
_ABOUT = "label", "name", "path", "sha256", "date", "camera"
_COORDINATES = "longitude", "latitude", "altitude"


def export_places(case: Case, rows: Sequence[TriageRow], path: Path) -> int:
    """Write those that record a position as KML, GeoJSON or CSV, by the name's ending, and return how many they are."""
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise SettingsError(f"The name {path.name} must end in .kml, .geojson or .csv.")
    places = [{name: getattr(row, name) for name in _ABOUT} | vars(row.position) for row in rows if row.position]
    with exported(
        case, path, PLACES, f"Positions of {counted(len(places), 'exhibit')} exported as {path.name}"
    ) as file:
        file.write(write(places))
    return len(places)


def _coordinates(place: dict[str, Any]) -> list[float]:
    return [place[name] for name in _COORDINATES if place[name] is not None]


def _kml(places: list[dict[str, Any]]) -> bytes:
    """A map's balloon reads its text as HTML, and would fetch a picture that a name asks for, so `<` is spelt out."""
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    for place in places:
        texts = {name: visible(place[name]).replace("<", "[U+003C]") for name in _ABOUT}
        mark = SubElement(document, "Placemark")
        SubElement(mark, "name").text = f"{texts['label']} {texts['name']}"
        data = SubElement(mark, "ExtendedData")
        for name, text in texts.items():
            SubElement(SubElement(data, "Data", name=name), "value").text = text
        SubElement(SubElement(mark, "Point"), "coordinates").text = ",".join(
            f"{each:.6f}" for each in _coordinates(place)
        )
    return tostring(root, "utf-8", xml_declaration=True)


def _geojson(places: list[dict[str, Any]]) -> bytes:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": _coordinates(place)},
            "properties": {name: place[name] for name in _ABOUT},
        }
        for place in places
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, indent=1).encode()


def _csv(places: list[dict[str, Any]]) -> bytes:
    headings = *_ABOUT, "latitude", "longitude", "altitude"
    return csv_table(headings, ([place[name] for name in headings] for place in places)).encode("utf-8-sig")


_WRITERS = {".kml": _kml, ".geojson": _geojson, ".csv": _csv}
