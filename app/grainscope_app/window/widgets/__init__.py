"""Parts and styles that every page uses."""
