import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from grainscope.evaluation.metrics import mcc, pixel_metrics


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.integers(0, 999), st.floats(0.05, 0.9), st.integers(0, 255))
def test_metrics_equal_scikit_learns(seed, share, threshold):
    rng = np.random.default_rng(seed)
    truth = rng.random(400) < share
    score = (rng.integers(0, 20, 400) * 10 + 50 * truth).astype(np.uint8)
    mask = score > threshold
    ours = pixel_metrics(mask, score, truth)
    for prefix, weights in (("", None), ("balanced_", np.where(truth, 1 / truth.sum(), 1 / (~truth).sum()))):
        theirs = {
            "precision": metrics.precision_score,
            "recall": metrics.recall_score,
            "f1": metrics.f1_score,
            "accuracy": metrics.accuracy_score,
            "iou": metrics.jaccard_score,
            "mcc": metrics.matthews_corrcoef,
            "auc": metrics.roc_auc_score,
        }
        for name, function in theirs.items():
            expected = function(truth, score if name == "auc" else mask, sample_weight=weights)
            assert ours[prefix + name] == pytest.approx(expected, abs=1e-6), prefix + name
    assert mcc(mask, truth) == ours["mcc"]
