from grainscope.analysis import Analysis, Outcome, Settings
from grainscope.camera.controls import agreements, firings, traits
from grainscope.model.outcome import overall
from grainscope.model.result import Result
from grainscope.photo import decode_photo
from grainscope.registry import detector
from tests.photo_files import encoded, picture


def analysis(cfa=Outcome.NOTHING_FOUND, **measurements):
    results = {
        "cfa": Result(cfa, "", measurements=measurements),
        "jpeg": Result(Outcome.NOT_TESTABLE, ""),
        "park": Result(Outcome.UNCALIBRATED, ""),
    }
    return Analysis(overall(each.outcome for each in results.values()), "", Settings(), {}, detectors=results)


def test_only_references_that_a_test_applied_to_are_counted():
    found = firings([analysis(Outcome.INCONSISTENT), analysis(), analysis(), analysis(Outcome.NOT_TESTABLE)])
    assert {each.title: str(each).partition(" (")[0] for each in found} == {
        detector("cfa").title: "flagged 1 of 3",
        detector("jpeg").title: "applied to no reference",
        "Any test": "flagged 1 of 3",
    }


def compared(data, exhibit_analysis):
    pattern = analysis(period=[2, 2], phase="one diagonal")
    references = [traits(decode_photo(encoded(picture(seed), quality=90)), pattern) for seed in (1, 2)]
    return {each.trait: each for each in agreements(traits(decode_photo(data), exhibit_analysis), references)}


def test_a_file_made_in_the_same_way_agrees_even_upright():
    rows = compared(encoded(picture(shape=(160, 120)), quality=90), analysis(period=[2, 2], phase="one diagonal"))
    assert {each.words for each in rows.values()} == {"same"}
    assert rows["Size"].references == "160 x 120 (2 of 2)"


def test_a_resaved_file_differs():
    data = encoded(picture(shape=(90, 120)), quality=70, progressive=True)
    rows = compared(data, analysis(phase="the other diagonal"))
    differing = {name for name, each in rows.items() if each.same is False}
    assert differing == {"Size", "Marker order", "Quantisation tables", "Colour-filter phase"}
    assert rows["Colour-filter period"].words == "not measured"
