"""The residual of Chambolle's total-variation denoiser (2004), with the stopping rule of scikit-image.

All iterations run together in one pass down the rows, each a row behind the one before, so that their working rows
stay in the cache and no state of the photo's size exists. That needs the number of iterations in advance: it is
forecast from a sample, checked against the energies of the whole pass, and the pass is repeated if it was wrong.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.kernel import kernel
from grainscope.runtime.work import Progress, bands, in_parallel, part, unwatched

Row = NDArray[np.float32]

TOLERANCE = 0.001  # The paper's epsilon: stop once the energy falls by less than this share of the first.
LAST_ITERATION = 199  # scikit-image's limit.
BAND_ROWS = 256
SAMPLE_ROWS = 24  # Of each band, for the forecast.
FIRST_FORECAST = 10  # The paper's weight needs fewer iterations than this on most photos.


def tv_residual(pixels: NDArray[Any], channel: int, weight: float, out: Row, progress: Progress = unwatched) -> None:
    """Write one channel of (rows, columns, channels) pixels, less its denoised self, to `out`, in 8-bit levels.

    `weight` is for pixels scaled to 0..1.
    """
    rows, _, channels = pixels.shape
    samples = pixels.reshape(rows, -1).view()
    samples.flags.writeable = False  # One compiled kernel then serves pixels from every decoder.
    scale, strength = np.float32(255 / np.iinfo(pixels.dtype).max), np.float32(weight * 255)

    def stop_after(spans: list[tuple[int, int]], last: int, margin: int, watch: Progress) -> int | None:
        def run(span: tuple[int, int]) -> NDArray[np.float64]:
            return _band(samples, channel, channels, scale, strength, last, *span, margin, out)

        energies = np.sum(in_parallel(run, spans, watch), axis=0)
        if energies[0] == 0:
            return 0
        settled = np.flatnonzero(np.abs(np.diff(energies)) < TOLERANCE * energies[0])
        return int(settled[0]) + 1 if len(settled) else (last if last == LAST_ITERATION else None)

    whole = bands(rows, BAND_ROWS)
    sample = [((start + stop) // 2, min((start + stop) // 2 + SAMPLE_ROWS, stop)) for start, stop in whole]
    depth = FIRST_FORECAST
    while (last := stop_after(sample, depth, 2, lambda _: progress(0))) is None:
        depth = min(2 * depth, LAST_ITERATION)
    watch = progress
    while (needed := stop_after(whole, last, last + 1, watch)) != last:
        last = min(last + 1 + last // 8, LAST_ITERATION) if needed is None else needed
        watch = part(progress, 1, 1)


@kernel
def _band(
    samples: NDArray[Any],
    channel: int,
    channels: int,
    scale: np.float32,
    weight: np.float32,
    last: int,
    start: int,
    stop: int,
    margin: int,
    out: Row,
) -> NDArray[np.float64]:
    """Run iterations 0 to `last`; write the residual of rows `start` to `stop`, and return their energies.

    An iteration reaches one row further than the one before, so a margin of `last + 1` rows makes the result exact.
    """
    width = out.shape[1]
    top, bottom = max(start - margin, 0), min(stop + margin, len(out))
    ring = last + 3
    levels = np.zeros((2, width + 1), np.float32)
    slope_down, slope_across = np.zeros((ring, width), np.float32), np.zeros((ring, width), np.float32)
    # The dual field. `dual_across` has a column of zeros in front, which stands for the left border.
    dual_down, dual_across = np.zeros((ring, width), np.float32), np.zeros((ring, width + 1), np.float32)
    # Each iteration's residual on its present row and the next, with the last column repeated.
    residuals = np.zeros((last + 1, 2, width + 1), np.float32)
    border = np.zeros(width, np.float32)
    energies = np.zeros(last + 1)

    _read(samples[top], channel, channels, levels[top % 2])
    for lead in range(top - 1, bottom + last):
        if top <= lead < bottom:
            _read(samples[min(lead + 1, bottom - 1)], channel, channels, levels[(lead + 1) % 2])
            _slopes(levels[lead % 2], levels[(lead + 1) % 2], scale, slope_down[lead % ring], slope_across[lead % ring])
            dual_down[(lead + 1) % ring] = 0
            dual_across[(lead + 1) % ring] = 0
        for iteration in range(last + 1):
            row = lead - iteration
            if row < top - 1 or row >= bottom:
                continue
            now, after = row % ring, (row + 1) % ring
            here = below = residuals[iteration, row % 2]
            if row + 1 < bottom and iteration:
                below = residuals[iteration, (row + 1) % 2]
                _divergence(dual_down[now] if row >= top else border, dual_down[after], dual_across[after], below)
            if row < top:
                continue
            energy = _step(here, below, slope_down[now], slope_across[now], weight, dual_down[now], dual_across[now])
            if start <= row < stop:
                energies[iteration] += energy
                if iteration == last:
                    _copy(here, out[row])
    return energies


@kernel
def _read(samples: NDArray[Any], channel: int, channels: int, levels: Row) -> None:
    width = len(levels) - 1
    own = samples[channel:]
    if channels == 3:  # A constant stride vectorises.
        for column in range(width):
            levels[column] = own[3 * column]
    else:
        for column in range(width):
            levels[column] = own[column]
    levels[width] = levels[width - 1]


@kernel
def _slopes(here: Row, below: Row, scale: np.float32, down: Row, across: Row) -> None:
    for column in range(len(down)):
        down[column] = (below[column] - here[column]) * scale
        across[column] = (here[column + 1] - here[column]) * scale


@kernel
def _divergence(down_above: Row, down: Row, across: Row, residual: Row) -> None:
    width = len(down)
    for column in range(width):
        residual[column] = (down[column] - down_above[column]) + (across[column + 1] - across[column])
    residual[width] = residual[width - 1]


@kernel
def _step(here: Row, below: Row, slope_down: Row, slope_across: Row, weight: np.float32, down: Row, across: Row) -> Any:
    """Move one row of the dual field along the denoised picture's gradient, and return the row's energy."""
    step = np.float32(0.25)
    damping = step / weight
    energy = np.float32(0)
    for column in range(len(down)):
        residual = here[column]
        vertical = slope_down[column] - (below[column] - residual)
        horizontal = slope_across[column] - (here[column + 1] - residual)
        length = np.sqrt(vertical * vertical + horizontal * horizontal)
        energy += residual * residual + weight * length
        shrink = np.float32(1) / (np.float32(1) + damping * length)
        down[column] = (down[column] - step * vertical) * shrink
        across[column + 1] = (across[column + 1] - step * horizontal) * shrink
    return energy


@kernel
def _copy(source: Row, target: Row) -> None:
    for column in range(len(target)):
        target[column] = source[column]
