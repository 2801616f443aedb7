"""Which camera took a photo: sensor fingerprints, and reference photos as controls."""

CAVEAT = (
    "Recent phones, and some recent cameras, are known to give false matches between different devices of one model, "
    "because their processing leaves a pattern that the whole model shares. For such a device a match shows the model "
    "rather than the device, unless other devices of that model were tested and did not match. No match does not show "
    "that the camera was another: strong compression, resizing, stabilisation and zoom remove the fingerprint."
)
"""To be shown with every result of matching or grouping."""

METHOD = 3
"""Stored with each result. Method 1 gave false matches. Method 2 was sound, but its noise and PCEs are not these."""
