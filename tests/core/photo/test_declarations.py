import json

import numpy as np
import pytest

from grainscope.photo.metadata.record import Metadata
from tests.photo_files import encoded, exif, observed, picture, png_with, samsung_trailer, xmp

PIXELS = picture(shape=(128, 16))
WEB_UI = "a cat\nNegative prompt: dog\nSteps: 20, Sampler: Euler, CFG scale: 7"
COMFY = json.dumps({"3": {"class_type": "KSampler"}})
UUID = "4800156b-8880-4786-9056-7ca3da449d8c"


def in_xmp(attributes="", elements=""):
    return encoded(PIXELS, xmp=xmp(attributes, elements))


def in_comment(text, name="JPEG"):
    return encoded(PIXELS, name, exif=exif(photo={"UserComment": b"UNICODE\0" + text.encode("utf-16-be")}))


def label(number):
    return json.dumps({"Label": str(number), "ContentProducer": "001"})


def stealthy():
    opacity = np.full((128, 16), 255, np.uint8)
    opacity[:120, 0] = 254 + np.unpackbits(np.frombuffer(b"stealth_pngcomp", np.uint8))
    return encoded(np.dstack([PIXELS, opacity]), "PNG")


WHOLLY = {
    "web UI in a JPEG": in_comment(WEB_UI),
    "web UI in an AVIF": in_comment(WEB_UI, "AVIF"),
    "ComfyUI in a PNG": png_with(PIXELS, prompt=COMFY),
    "ComfyUI in a WebP": encoded(PIXELS, "WebP", exif=exif(Make='workflow:{"nodes":[]}', Model=f"prompt:{COMFY}")),
    "InvokeAI": png_with(PIXELS, invokeai_metadata="{}"),
    "another's settings": png_with(PIXELS, Comment=json.dumps({"prompt": "a cat", "seed": 1, "steps": 20})),
    "Midjourney": png_with(PIXELS, Description=f"a cat --v 6 Job ID: {UUID}"),
    "Grok": encoded(PIXELS, exif=exif(ImageDescription="Signature: " + "A" * 90, Artist=UUID)),
    "NovelAI in the opacity": stealthy(),
    "a credit": in_xmp('a:Credit="Made with Google AI"'),
    "AIGC in XMP": in_xmp(elements=f"<a:AIGC>{label(1)}</a:AIGC>"),
    "AIGC in a PNG": png_with(PIXELS, AIGC=label(1)),
    "AIGC in EXIF": in_comment(json.dumps({"AIGC": label(1)})),
}
PARTLY = {
    "a composite": in_xmp('a:DigitalSourceType="x/compositeWithTrainedAlgorithmicMedia"'),
    "a generative fill": in_xmp('a:DigitalSourceType="compositeSynthetic" a:CreatorTool="Adobe Firefly"'),
    "an ingredient": in_xmp(elements='<a:Pantry a:DigitalSourceType="trainedAlgorithmicMedia"/>'),
    "a credit": in_xmp('a:Credit="Edited with Google AI"'),
    "inpainting": png_with(PIXELS, parameters=f"{WEB_UI}, Mask blur: 4"),
    "Samsung": encoded(PIXELS) + samsung_trailer(PhotoEditor_Re_Edit_Data=b'{"a":"{\\"genAIType\\":1}"}'),
}
NOT = {
    "Samsung's ordinary edit": encoded(PIXELS) + samsung_trailer(PhotoEditor_Re_Edit_Data=b'{"genAIType":0}'),
    "sharpened": in_xmp('a:DigitalSourceType="x/algorithmicallyEnhanced"'),
    "a composite of photos": in_xmp('a:DigitalSourceType="x/compositeCapture"'),
    "a caption": in_xmp('a:description="The founder of Midjourney on the steps, with a prompt and a seed"'),
    "a screenshot": encoded(np.dstack([PIXELS, np.full((128, 16), 255, np.uint8)]), "PNG"),
}


@pytest.mark.parametrize("kind", WHOLLY)
def test_declared_as_generated(kind):
    assert observed(WHOLLY[kind])["generated"].title == "Declares itself AI-generated"


@pytest.mark.parametrize("kind", PARTLY)
def test_declared_as_partly_generated(kind):
    assert observed(PARTLY[kind])["generated"].title == "Declares itself partly AI-generated"


def test_chinas_label_can_express_doubt():
    assert "possibly" in observed(png_with(PIXELS, AIGC=label(3)))["generated"].title


@pytest.mark.parametrize("kind", NOT)
def test_not_declared(kind):
    assert "generated" not in observed(NOT[kind])


def test_a_workflow_is_no_camera():
    metadata = Metadata(WHOLLY["ComfyUI in a WebP"])
    assert (metadata.make, metadata.model) == ("", "")
