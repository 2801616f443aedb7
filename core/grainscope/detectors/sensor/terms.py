"""The statistics of the `sensor` test's candidates: what they mean, and the span over which each counts.

None is about the scene's edges: scripted pastes ignore them, and real ones do not.
"""

MEANINGS = {
    "shortfall_certainty": "by how many standard errors it falls short of the fingerprint's expected strength",
    "beyond_spread": "by how many deviations chance and the spread between other places fail to explain that",
    "fingerprint_left": "the share of the expected strength that is left in it, plus one standard error",
    "still_there": "by how many standard errors what is left exceeds nothing",
    "rim_certainty": "the step across its border, in standard errors",
    "expected_here": "how much its cells can tell, beside those of the rest",
    "cells": "its area in cells: small regions are many, so chance makes more of them",
    "share_of_photo": "its area as a share of the photo: a correction of the lens moves the fingerprint in wide parts",
    "compactness": "its area beside that of a circle with its perimeter",
    "along_frame": "the share of its border that runs along the photo's edge",
    "references": "how many photos the fingerprint was made from",
    "darkness": "its mean level",
    "clipping": "the share of it in which a colour channel is at or near white",
    "finest_part": "1 if only the finest part of the fingerprint was measured, which compression can remove too",
}
SPANS = {
    "shortfall_certainty": (4, 12),
    "beyond_spread": (3.5, 13, 3),
    "fingerprint_left": (0.45, 0.1),
    "still_there": (5, 1),
    "rim_certainty": (3, 10),
    "cells": (20, 100),
    "share_of_photo": (0.35, 0.13),
    "compactness": (0.3, 0.65),
    "along_frame": (0.3, 0, 0.5),
    "references": (2, 8, 0.7),
    "expected_here": (0.1, 0.5, 0.7),
    "darkness": (25, 70, 0.5),
    "clipping": (0.7, 0.1),
    "finest_part": (1, 0, 0.5),
}
"""As `decision.terms.Span` has them."""
