"""The frame around the pages: menus, status bar, start screen, saved layout."""
