"""What the source imports, against what is declared and what the bundle leaves out."""

import ast
import subprocess
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
BUNDLE = ROOT / "packaging/bundle"


@cache
def shipped_nodes():
    """Every node of the source, but for the studies, which are run from a clone."""
    paths = [path for top in ("core", "app") for path in (ROOT / top).rglob("*.py") if "studies" not in path.parts]
    return [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]


def imported():
    names = {each.name for node in shipped_nodes() if isinstance(node, ast.Import) for each in node.names}
    froms = (node for node in shipped_nodes() if isinstance(node, ast.ImportFrom))
    return names | {f"{node.module}.{each.name}" for node in froms for each in node.names}


@pytest.fixture
def slimming(monkeypatch):
    monkeypatch.syspath_prepend(BUNDLE)
    import slimming

    return slimming


def test_the_dependencies_are_the_libraries_that_are_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {canonicalize_name(Requirement(each).name) for each in project["dependencies"]}
    tops = {name.partition(".")[0] for name in imported()} - sys.stdlib_module_names
    owners = packages_distributions()
    used = {canonicalize_name(owner) for top in tops if not top.startswith("grainscope") for owner in owners[top]}
    assert used - {"pyhanko-certvalidator"} == declared  # That one is a part of pyHanko, which chooses its version.


def test_nothing_that_is_imported_is_left_out_of_the_bundle(slimming):
    assert not [name for name in imported() if slimming.is_unused(name)]


def test_no_kernel_needs_scipy_s_linear_algebra_which_the_bundle_lacks():
    functions = [node for node in shipped_nodes() if isinstance(node, ast.FunctionDef)]
    kernels = [each for each in functions if "kernel" in map(ast.unparse, each.decorator_list)]
    assert kernels
    for kernel in kernels:
        for node in ast.walk(kernel):
            assert not isinstance(node, ast.MatMult), kernel.name
            assert getattr(node, "attr", "") not in ("linalg", "dot", "vdot", "cov", "corrcoef"), kernel.name


def test_the_libraries_work_beside_the_placeholders():
    script = """
import sys, placeholders, slimming
sys.modules.update(dict.fromkeys(slimming.UNUSED_MODULES))
placeholders.install()
import numpy, pyqtgraph, scipy.fft, scipy.ndimage, scipy.stats
from scipy.cluster.hierarchy import DisjointSet
from skimage.restoration import denoise_bilateral
print(DisjointSet([1, 2]).merge(1, 2), denoise_bilateral(numpy.eye(4), 3).shape)
scipy.stats.norm()
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=BUNDLE, capture_output=True, text=True)
    assert done.stdout.strip() == "True (4, 4)", done.stderr
    assert done.stderr.strip().endswith("scipy.stats.norm is not in the bundle.")
