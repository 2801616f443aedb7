"""The database, the stored files and the log that covers both."""
