import json
from importlib.resources import files

from grainscope.camera import METHOD


def test_the_shipped_rates_are_for_this_method():
    assert json.loads(files("grainscope_resources").joinpath("camera_rates.json").read_bytes())["method"] == METHOD
