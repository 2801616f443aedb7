import os
import subprocess
import sys
from dataclasses import replace

from grainscope.photo import decode_photo
from grainscope.photo.formats import EXTENSIONS
from grainscope.registry import NAMES
from grainscope.selftest import decoders, detectors
from grainscope.selftest.record import Check, validate


def test_every_detector_and_format_has_a_known_answer():
    assert {f"detector {name}" for name in NAMES} <= {check.name for check in detectors.checks()}
    assert set(decoders.KNOWN) == set(EXTENSIONS)


def test_this_installation_passes_and_the_users_settings_stay_untouched(tmp_path):
    command = [sys.executable, "-c", "import sys; from grainscope_app.cli import main; sys.exit(main(['selftest']))"]
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "pass  window" in done.stdout
    assert not list(tmp_path.rglob("*.ini"))


def test_a_decoder_that_exchanges_colours_fails(monkeypatch):
    def exchanged(data):
        photo = decode_photo(data)
        return replace(photo, pixels=photo.pixels[..., ::-1])

    monkeypatch.setattr(decoders, "decode_photo", exchanged)
    passing = [check.name for check in decoders.checks() if check.run()[0]]
    assert passing == ["read RAW", "credentials"]  # The RAW card is grey.


def test_a_check_that_breaks_is_recorded_and_the_rest_still_run():
    lines = []
    assert not validate([Check("broken", lambda: 1 / 0), Check("sound", lambda: (True, "as expected"))], lines.append)
    assert [line.split()[:3] for line in lines if line[:4] in ("FAIL", "pass")] == [
        ["FAIL", "broken", "ZeroDivisionError:"],
        ["pass", "sound", "as"],
    ]
    assert lines[-1] == "Result: 1 passed, 1 failed"
