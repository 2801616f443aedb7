"""The database of a case. Rows are only ever added, and each has one entry in the log that holds its hash."""

APPLICATION_ID = int.from_bytes(b"GRSC")

FIRST_HASH = "0" * 64
"""What the first log entry follows from."""
RECORD_TABLES = ("exhibits", "descriptions", "starts", "runs", "revisions")
FILE_COLUMNS = {
    ("exhibits", "original_file"): "The original",
    ("descriptions", "thumbnail_file"): "The thumbnail",
    ("runs", "result_file"): "The result",
    ("runs", "maps_file"): "The layer file",
    ("revisions", "attached_file"): "The file",
}
"""Where the database names stored files, and what each is called."""
ATTACHED = "attached"
"""The key in a revision's body under which it names further stored files."""

_FORMAT_1 = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;

CREATE TABLE exhibits (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL,
    label TEXT NOT NULL UNIQUE,
    reference TEXT NOT NULL,
    name TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    size INTEGER NOT NULL,
    original_file TEXT NOT NULL,
    source TEXT NOT NULL,
    modified TEXT NOT NULL,
    accessed TEXT NOT NULL,
    created TEXT NOT NULL,
    received_from TEXT NOT NULL,
    duplicate_of INTEGER REFERENCES exhibits
);
CREATE INDEX exhibits_by_hash ON exhibits (sha256);

CREATE TABLE descriptions (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL,
    exhibit INTEGER NOT NULL UNIQUE REFERENCES exhibits,
    thumbnail_file TEXT,
    body TEXT NOT NULL
);

CREATE TABLE starts (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL,
    exhibit INTEGER NOT NULL REFERENCES exhibits,
    input_sha256 TEXT NOT NULL,
    settings TEXT NOT NULL,
    versions TEXT NOT NULL,
    alone INTEGER NOT NULL
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL,
    exhibit INTEGER NOT NULL REFERENCES exhibits,
    start INTEGER NOT NULL UNIQUE REFERENCES starts,
    number INTEGER NOT NULL,
    status TEXT NOT NULL,
    outcome TEXT,
    reason TEXT NOT NULL,
    condition TEXT,
    tests_applied INTEGER NOT NULL,
    tests_tried INTEGER NOT NULL,
    findings INTEGER NOT NULL,
    strength REAL,
    strongest TEXT NOT NULL,
    result_file TEXT,
    maps_file TEXT
);
CREATE INDEX runs_by_exhibit ON runs (exhibit);

CREATE TABLE revisions (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL,
    exhibit INTEGER REFERENCES exhibits,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    body TEXT NOT NULL,
    attached_file TEXT
);
CREATE INDEX revisions_by_key ON revisions (kind, key);
CREATE INDEX revisions_by_exhibit ON revisions (kind, exhibit);

CREATE TABLE log (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL,
    utc_offset TEXT NOT NULL,
    exhibit INTEGER,
    action TEXT NOT NULL,
    summary TEXT NOT NULL,
    record_table TEXT NOT NULL,
    record_id INTEGER NOT NULL,
    record_hash TEXT NOT NULL,
    previous TEXT NOT NULL,
    hash TEXT NOT NULL
);

CREATE TABLE head (entries INTEGER NOT NULL, hash TEXT NOT NULL);
INSERT INTO head VALUES (0, '{FIRST_HASH}');
"""

# An exhibit can be described more than once.
_TO_FORMAT_2 = """
ALTER TABLE descriptions RENAME TO single_descriptions;
CREATE TABLE descriptions (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL,
    exhibit INTEGER NOT NULL REFERENCES exhibits,
    thumbnail_file TEXT,
    body TEXT NOT NULL
);
INSERT INTO descriptions SELECT * FROM single_descriptions;
DROP TABLE single_descriptions;
CREATE INDEX descriptions_by_exhibit ON descriptions (exhibit);
PRAGMA user_version = 2;
"""

# The same tables. An earlier release would overlook the new kinds of revision, and say less than the case holds.
_TO_FORMAT_3 = "PRAGMA user_version = 3"

# A step may add tables and indexes. It never changes a row or adds a column, since a row's hash covers them all.
_STEPS = (_FORMAT_1, _TO_FORMAT_2, _TO_FORMAT_3)
FORMAT = len(_STEPS)

LATEST_DESCRIPTION = "SELECT max(id) FROM descriptions AS any_description WHERE any_description.exhibit = exhibits.id"
"""For a query on `exhibits`: the id of the description in force."""


def migration(start: int, end: int = FORMAT) -> list[str]:
    """The statements that take a database from one format to another. Format 0 is the empty database."""
    return [statement.strip() for step in _STEPS[start:end] for statement in step.split(";") if statement.strip()]
