"""The `text` test: changed words on pages and screenshots."""
