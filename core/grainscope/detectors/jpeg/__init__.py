"""The marks that JPEG compression leaves."""
