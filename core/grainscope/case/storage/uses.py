"""Which stored files a case's records name."""

import json
from typing import Any

from grainscope.case.storage.database import Database
from grainscope.case.storage.schema import ATTACHED, FILE_COLUMNS

Place = tuple[str, int]
"""A record's table and id."""
Use = tuple[str, Place]
"""What a stored file is called, and the record that names it."""


def stored_files(database: Database) -> dict[str, list[Use]]:
    """Each file that belongs to the case."""
    stored: dict[str, list[Use]] = {}
    for (table, column), what in FILE_COLUMNS.items():
        for number, file in database.query(f"SELECT id, {column} FROM {table} WHERE {column} IS NOT NULL"):
            stored.setdefault(str(file), []).append((what, (table, number)))
    for number, body in database.stream(f"SELECT id, body FROM revisions WHERE instr(body, '\"{ATTACHED}\"')"):
        for name, file in _attachments(body).items():
            stored.setdefault(str(file), []).append((f"The file {name}", ("revisions", number)))
    return stored


def _attachments(body: str) -> dict[str, Any]:
    try:
        return dict(json.loads(body).get(ATTACHED, {}))
    except (ValueError, TypeError, AttributeError):  # A damaged record, which its hash gives away.
        return {}
