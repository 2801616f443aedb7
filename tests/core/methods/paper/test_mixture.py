import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.filters import threshold_otsu
from sklearn.mixture import GaussianMixture

from grainscope.methods.paper.mixture import fit_mixture


def populations(seed, share, gap):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(3000) < share, rng.normal(0, 0.05, 3000), rng.normal(gap, 0.1, 3000))


@given(st.integers(0, 999), st.floats(0, 0.6), st.floats(0, 0.5))
def test_the_mixture_ends_where_scikit_learns_does(seed, share, gap):
    values = populations(seed, share, gap)
    theirs = GaussianMixture(2, random_state=0).fit(values[:, None])
    expected = theirs.predict_proba(values[:, None])[:, theirs.means_.argmin()]
    mixture = fit_mixture(values)
    np.testing.assert_allclose(mixture.score(values), expected, atol=1e-6)
    assert mixture.threshold == pytest.approx(threshold_otsu(expected), abs=1e-6)


def test_components_and_boundary_fit_the_histogram():
    mixture = fit_mixture(populations(0, 0.3, 0.5))
    centres = (mixture.edges[1:] + mixture.edges[:-1]) / 2
    curve = mixture.weak.density(centres) + mixture.strong.density(centres)
    assert np.abs(curve - mixture.histogram).mean() < 0.1
    assert mixture.weak.weight == pytest.approx(0.3, abs=0.03)
    assert mixture.boundaries == pytest.approx((0.17,), abs=0.04)


@pytest.mark.parametrize("values", [[np.nan], [0.2], [0.0, 0.0, np.nan]])
def test_values_without_spread_have_no_mixture(values):
    assert fit_mixture(np.array(values)) is None


def test_two_values_are_enough():
    assert fit_mixture(np.array([0.1, 0.5])).score(np.array([0.1, 0.5])).tolist() == [1, 0]
