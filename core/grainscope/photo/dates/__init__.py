"""Every time that is recorded about a file, and the conflicts between them."""
