import subprocess
import sys

import pytest

SCRIPT = """
import importlib, threading, time
import grainscope

def load():
    for name in "matplotlib.figure cv2 numba av pikepdf py7zr typst c2pa rawpy pillow_heif PySide6.QtPdf".split():
        importlib.import_module(name)
    print("loaded")

loader = threading.Thread(target=load)
loader.start()
while loader.is_alive():
    threading.Thread(target=int).start()
    time.sleep(0.001)
"""


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows holds one lock to load a library or start a thread.")
def test_libraries_load_on_one_thread_while_another_starts_threads():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=600)
    assert (done.stdout.strip(), done.returncode) == ("loaded", 0), done.stderr
