"""The pattern of a neural decoder, in a part of the photo."""
