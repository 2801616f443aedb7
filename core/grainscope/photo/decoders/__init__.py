"""One module a format, each with `decode(data) -> Photo`. A format's libraries load when its first file is read."""
