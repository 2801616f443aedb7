"""The versions of one picture: `grouping` finds them among many, and `comparison` shows what differs between two."""
