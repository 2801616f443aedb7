"""The statistics of the `sensor` test's candidates: what they mean, and the span over which each counts.

None is about the scene's edges: scripted pastes ignore them, and real ones do not.
"""

MEANINGS = {
    "absence": "its shortfall, in deviations of chance and of the spread between other places of its size",
    "fingerprint_left": "the share of the expected strength that is left in it, plus one standard error",
    "share_of_photo": "its area as a share of the photo: a correction of the lens moves the fingerprint in wide parts",
    "compactness": "its area beside that of a circle with its perimeter",
    "along_frame": "the share of its border that runs along the photo's edge",
    "references": "how many photos the fingerprint was made from",
    "darkness": "its mean level",
    "clipping": "the share of it in which a colour channel is at or near white",
    "finest_part": "1 if only the finest part of the fingerprint was measured, which compression can remove too",
}
SPANS = {
    "absence": (3.5, 11, 5),
    "fingerprint_left": (0.45, 0.1),
    "share_of_photo": (0.35, 0.13),
    "compactness": (0.3, 0.65),
    "along_frame": (0.3, 0, 0.5),
    "references": (2, 8, 0.7),
    "darkness": (25, 70, 0.5),
    "clipping": (0.7, 0.1),
    "finest_part": (1, 0, 0.5),
}
"""As `decision.terms.Span` has them."""
