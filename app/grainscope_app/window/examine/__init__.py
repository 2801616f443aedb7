"""Examining one photo closely, or two in step."""
