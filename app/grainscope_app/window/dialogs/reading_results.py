"""How to read a result, in an examiner's words: the pages with which the help opens."""

from grainscope.views import VIEWS

PAGES = {
    "Findings and leads": {
        "Finding": (
            "A region whose traces disagree with the rest of the photo more strongly than they do in almost any "
            "untouched photo. The threshold is set so that about 1 in 1,000 untouched photos has one. It "
            "is outlined in solid red, and goes into the report. It says that something "
            "happened to the region, and not who did it or why: rule out the innocent causes on its card."
        ),
        "Lead": (
            "A weaker sign, which tells you where to look first. Up to 1 in 20 untouched photos has one, so in a whole "
            "phone most leads are innocent. A lead is outlined in violet dots. It never changes an answer, and is "
            "reported only if you look, agree, and adopt it as your own finding."
        ),
        "How unusual it is": (
            "How many untouched photos in a like condition showed anything as strong. “12 of 1,200” means that 12 of "
            "the 1,200 that were measured did. “None of 1,200” claims nothing beyond those 1,200. Triage lists the "
            "rarest first.\n\nIt is not the chance that the photo is forged, or that it is genuine. Among 20,000 "
            "untouched photos, about 20 will show something that 1 in 1,000 does."
        ),
        "Nothing found": (
            "The tests that applied found nothing. That does not show that the photo is unaltered: a careful edit "
            "leaves little, and a messenger erases most of that. The answer says how many of the tests "
            "could be used on this photo, and what share of edits those found in trials on photos like it."
        ),
        "Not testable": (
            "The photo has none of the traces that the tests need, as when it is tiny or heavily compressed. "
            "That speaks neither for it nor against it."
        ),
    },
    "Overlays and views": {
        "Residual, pattern, correlation and mask": (
            "The residual is the photo's finest detail. Averaged over all blocks it gives the pattern, and the "
            "correlation says how closely each block follows that. Only where the pattern is the camera's mosaic can "
            "this show an alteration; the lines below the photo say whether it is. The mask is what the tests flagged."
        ),
        **{view.title: f"{view.caption} {view.caution}" for view in VIEWS.values()},
    },
    "The five questions": {
        "Was it altered, and where?": (
            "The answer draws on the tests, on differences from a version, on marked shadows and on your own findings."
        ),
        "Is it a version of another, and what differs?": (
            "Pictures that come from one exposure are grouped, and each is compared with the one nearest the source. "
            "“Differs” means that a part of the content is not the same, beyond size, crop, tone and compression. "
            "Compare shows the part. This is the strongest evidence that a case can hold."
        ),
        "Was it generated?": (
            "“Declared” means that the file says so itself, of the whole or of a part. “Pattern” means that its pixels "
            "bear the fine grid that image generators leave; so do upscalers and “enhance” tools. A declaration is "
            "easily removed and compression erases the pattern, so their absence shows nothing."
        ),
        "What happened to the file, and when?": (
            "The origin names the programs that write files with this structure. Observations point out what is "
            "remarkable, such as dates that conflict. Both are about the file and not its pixels, and are never "
            "findings. The File tab has the details."
        ),
        "Which camera took it?": (
            "A camera's sensor leaves a pattern of its own. The case's originals are sorted by it, and every photo is "
            "tried against those cameras: see the Cameras page. “No match” does not exclude the camera: "
            "resizing, stabilisation and compression can all hide the pattern."
        ),
    },
}
