import re
import runpy
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


def test_every_dependency_has_an_exact_pin_that_it_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    lines = [line for line in (ROOT / "packaging/constraints.txt").read_text().splitlines() if line[0] != "#"]
    pins = [re.fullmatch(r"([\w.-]+)==([\w.]+)( ; .*)?", line) for line in lines]
    assert all(pins)
    wanted = project["project"]["dependencies"] + [
        name for group in project["dependency-groups"].values() for name in group
    ]
    for requirement in map(Requirement, wanted):
        versions = [pin[2] for pin in pins if pin[1] == canonicalize_name(requirement.name)]
        assert versions, f"{requirement.name} has no pin"
        assert all(version in requirement.specifier for version in versions)


@pytest.mark.parametrize("root", [True, False])
def test_missing_debian_packages_are_installed_by_root_and_named_to_others(root, monkeypatch, capsys):
    listing = "installed libglib2.0-0t64\ninstalled libgl1\nconfig-files libegl1\n"
    calls = []
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("os.geteuid", lambda: 0 if root else 1000, raising=False)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: name)
    monkeypatch.setattr("subprocess.run", lambda command, **_: subprocess.CompletedProcess(command, 0, listing))
    monkeypatch.setattr("subprocess.call", lambda command, **_: calls.append(" ".join(command)) or 0)
    runpy.run_path(str(ROOT / "packaging/run.py"))["install_debian_packages"](("libglib2.0-0", "libgl1", "libegl1"))
    line = "apt-get install --yes --no-install-recommends libegl1"
    assert calls[-1:] == [line] * root
    assert capsys.readouterr().err.endswith(f"sudo {line}\n") != root
