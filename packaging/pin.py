"""Rewrite constraints.txt from pyproject.toml, keeping the pins that still fit. It needs uv; `--upgrade` renews all.

Each system is resolved by itself, from wheels alone, because some releases have a wheel for one system only.
"""

import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

CONSTRAINTS = Path(__file__).resolve().with_name("constraints.txt")
SYSTEMS = {"linux": "x86_64-manylinux_2_35", "win32": "x86_64-pc-windows-msvc", "darwin": "aarch64-apple-darwin"}


def resolve(platform: str, options: list[str]) -> list[str]:
    with TemporaryDirectory() as scratch:
        pins = Path(scratch, "pins.txt")
        pins.write_bytes(CONSTRAINTS.read_bytes())
        what = ["pyproject.toml", "--group=dev", "--group=bundle", "--only-binary=:all:", "--no-binary=bagit"]
        where = [f"--python-platform={platform}", "--python-version=3.11", f"--output-file={pins}"]
        subprocess.run(
            ["uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate", *what, *where, *options],
            cwd=CONSTRAINTS.parent.parent,
            env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "15.0"},
            check=True,
        )
        return [line for line in pins.read_text("utf-8").splitlines() if "==" in line]


def main() -> None:
    systems = defaultdict(list)
    for system, platform in SYSTEMS.items():
        for pin in resolve(platform, sys.argv[1:]):
            systems[pin].append(f"sys_platform == '{system}'")
    lines = [pin if len(own) == len(SYSTEMS) else f"{pin} ; {' or '.join(own)}" for pin, own in sorted(systems.items())]
    CONSTRAINTS.write_text("\n".join(["# Written by pin.py.", *lines, ""]), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
