"""Two Gaussians over the block correlations (Eq. 10), and Otsu's threshold on their posterior (Eq. 11).

On a photo's overlapping populations, expectation-maximisation is stopped long before its optimum, so where it ends
depends on where it starts. Start and stopping rule are therefore those of scikit-learn's
`GaussianMixture(2, random_state=0)`, on which the paper's results rest.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

MOST_VALUES = 1_000_000  # More blocks than this are sampled. The paper's block size reaches it at 144 megapixels.
LIKELIHOOD_TOLERANCE = 1e-3
CENTRE_TOLERANCE = 1e-4
VARIANCE_FLOOR = 1e-6
HISTOGRAM_BINS = 200  # Over -1 to 1.


@dataclass(frozen=True)
class Component:
    weight: float
    mean: float
    deviation: float

    def log_density(self, values: NDArray[Any]) -> NDArray[Any]:
        peak = float(np.log(self.weight / (self.deviation * np.sqrt(2 * np.pi))))
        return peak - 0.5 * np.square((values - self.mean) / self.deviation)

    def density(self, values: NDArray[Any]) -> NDArray[Any]:
        """Weighted, so that the two components add up to the histogram."""
        return np.exp(self.log_density(values))


@dataclass(frozen=True, eq=False)
class Mixture:
    weak: Component
    """The one with the lower mean, which the paper calls tampered."""
    strong: Component
    threshold: float
    """The paper marks the blocks whose score is above it."""
    histogram: Values
    """The density of the correlations between each two `edges`."""
    edges: Values

    def score(self, correlations: NDArray[Any]) -> NDArray[Any]:
        return _posterior(self.weak, self.strong, correlations)

    @property
    def boundaries(self) -> tuple[float, ...]:
        """The correlations, within those observed, at which the score crosses the threshold: at most two."""
        occupied = np.flatnonzero(self.histogram)
        grid = np.linspace(self.edges[occupied[0]], self.edges[occupied[-1] + 1], 2001)
        return tuple(grid[np.flatnonzero(np.diff(self.score(grid) > self.threshold))].tolist())


def fit_mixture(correlations: NDArray[Any]) -> Mixture | None:
    """Fit the values that are not NaN. None if they are all the same."""
    values = correlations[~np.isnan(correlations)]
    if len(values) > MOST_VALUES:
        values = values[np.random.default_rng(0).integers(len(values), size=MOST_VALUES)]
    values = values.astype(np.float64)
    if not len(values) or np.ptp(values) < 1e-9:
        return None
    low, high = _components(values, (values < _two_means(values).mean()).astype(np.float64))
    likelihood = -np.inf
    for _ in range(100):
        first, second = low.log_density(values), high.log_density(values)
        both = np.maximum(first, second) + np.log(1 + np.exp(-np.abs(first - second)))
        low, high = _components(values, np.exp(first - both))
        likelihood, before = both.mean(), likelihood
        if abs(likelihood - before) < LIKELIHOOD_TOLERANCE:
            break
    weak, strong = sorted((low, high), key=lambda component: component.mean)
    histogram, edges = np.histogram(values, HISTOGRAM_BINS, (-1, 1), density=True)
    return Mixture(weak, strong, otsu(_posterior(weak, strong, values)), histogram, edges)


def otsu(values: NDArray[Any]) -> float:
    """The threshold that best separates two classes, on 256 bins (Otsu 1979)."""
    values = values.astype(np.float64, copy=False)
    if np.ptp(values) < 1e-9:
        return float(values.max())
    counts, edges = np.histogram(values, 256)
    centres = (edges[:-1] + edges[1:]) / 2
    below, moment = np.cumsum(counts, dtype=np.float64), np.cumsum(counts * centres)
    above = below[-1] - below[:-1]
    gap = moment[:-1] / below[:-1] - (moment[-1] - moment[:-1]) / above
    return float(centres[np.argmax(below[:-1] * above * gap**2)])


def _posterior(weak: Component, strong: Component, values: NDArray[Any]) -> NDArray[Any]:
    return 0.5 + 0.5 * np.tanh((weak.log_density(values) - strong.log_density(values)) / 2)


def _components(values: Values, share: Values) -> tuple[Component, Component]:
    """The two Gaussians, given each value's share in the first."""

    def fitted(weights: Values) -> Component:
        total = weights.sum() + 1e-14
        mean = (weights * values).sum() / total
        variance = (weights * np.square(values - mean)).sum() / total + VARIANCE_FLOOR
        return Component(float(total / len(values)), float(mean), float(np.sqrt(variance)))

    return fitted(share), fitted(1 - share)


def _two_means(values: Values) -> Values:
    """The centres of two clusters: greedy k-means++ seeding (Arthur and Vassilvitskii 2007), then Lloyd's steps."""
    random = np.random.RandomState(0)
    first = values[int(random.uniform() * len(values))]
    distances = np.square(values - first)
    reach = np.cumsum(distances)
    candidates = values[np.searchsorted(reach, random.uniform(size=2) * reach[-1])]
    second = min(candidates, key=lambda centre: np.minimum(distances, np.square(values - centre)).sum())
    centres, tolerance = np.sort([first, second]), CENTRE_TOLERANCE * values.var()
    ordered = np.sort(values)
    running = np.cumsum(ordered)
    for _ in range(300):
        split = np.searchsorted(ordered, centres.mean())
        before = centres
        centres = np.array([running[split - 1] / split, (running[-1] - running[split - 1]) / (len(values) - split)])
        if np.square(centres - before).sum() <= tolerance:
            break
    return centres
