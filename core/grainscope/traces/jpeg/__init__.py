"""The marks that JPEG compression leaves in pixels."""
