"""One OpenBLAS for the Linux bundle. OpenCV's own gives way to a library that passes each call to numpy's.

That one has other names, and counts in 64 bits where OpenCV counts in 32. The self-test solves a system through it.
"""

from pathlib import Path

from stand_ins import zig

_LAPACK = {
    "gesv": "nnanpanr",
    "getrf": "nnanpr",
    "posv": "cnnananr",
    "potrf": "cnanr",
    "gels": "cnnnanananr",
    "geqrf": "nnanaanr",
    "gesdd": "cnnanaanananwr",
    "geev": "ccnanaaanananr",
}
"""A letter for each argument: character, number, array of floats, pivots, work space of integers, result code."""
_SCALARS = {"s": "float", "d": "double", "c": "void *", "z": "void *"}


def shared_blas(library: Path, folder: Path) -> Path | None:
    """Built in `folder`, if this library is OpenCV's OpenBLAS. If OpenCV needs another routine, it will not load."""
    if library.parent.name != "opencv_python_headless.libs" or not library.name.startswith("libopenblas"):
        return None
    (numpys,) = library.parents[1].glob("numpy.libs/libscipy_openblas64_*")
    (folder := folder / library.parent.name).mkdir(parents=True, exist_ok=True)
    made, source = folder / library.name, folder / "blas.c"
    routines = [_routine(precision + name, kinds) for name, kinds in _LAPACK.items() for precision in "sd"]
    source.write_text("\n".join([*routines, *map(_product, _SCALARS)]), "ascii")
    options = [f"-Wl,-soname,{library.name}", "-Wl,-rpath,$ORIGIN/../numpy.libs", "-Wl,-z,now"]
    zig("cc", "-shared", "-s", "-O1", "-nostdlib", *options, "-o", made, source, numpys)
    return made


def _product(precision: str) -> str:
    scalar, name = _SCALARS[precision], f"cblas_{precision}gemm"
    parameters = (
        f"int order, int turn_a, int turn_b, N m, N n, N k, {scalar} alpha, void *a, N a_step, void *b, N b_step, "
        f"{scalar} beta, void *c, N c_step"
    )
    return f"""void scipy_{name}64_({parameters.replace("N", "long")});
void {name}({parameters.replace("N", "int")}) {{
    scipy_{name}64_(order, turn_a, turn_b, m, n, k, alpha, a, a_step, b, b_step, beta, c, c_step);
}}"""


def _routine(name: str, kinds: str) -> str:
    """Fortran takes every argument by its address, and after them the length of each that is text."""
    rows, columns = [f"*a{at}" for at, kind in enumerate(kinds) if kind == "n"][:2]
    side = rows if name.endswith("gesv") else f"({rows} < {columns} ? {rows} : {columns})"
    wide = {"n": "w{0}[] = {{*a{0}}}", "r": "w{0}[] = {{0}}", "p": "w{0}[side + 1]", "w": "w{0}[8 * side + 1]"}
    back = {"r": "*a{0} = *w{0};", "p": "for (long at = 0; at < side; at++) a{0}[at] = w{0}[at];"}
    passed = [f"{'w' if kind in wide else 'a'}{at}" for at, kind in enumerate(kinds)] + ["1L"] * kinds.count("c")
    return f"""void scipy_{name}_64_({", ".join(["void *"] * len(kinds) + ["long"] * kinds.count("c"))});
void {name}_({", ".join(f"int *a{at}" for at in range(len(kinds)))}) {{
    long side = {side}, {", ".join(wide[kind].format(at) for at, kind in enumerate(kinds) if kind in wide)};
    scipy_{name}_64_({", ".join(passed)});
    {" ".join(back[kind].format(at) for at, kind in enumerate(kinds) if kind in back)}
}}"""
