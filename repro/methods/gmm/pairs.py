"""Inference over pairs of one speech and one noise component. Pair p is noise p // I with speech p % I.

In one bin y is observed, speech is N(a, u) and noise is N(b, v), all as log magnitudes.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from repro.methods.gmm.mixture import Gmm, powers
from repro.methods.gmm.normal import log_cdf_and_ratio
from repro.methods.gmm.posterior import blocks, posterior_matrix, shortlist

# (frames, each entry's frame, each entry's pair) -> (log-likelihoods, (entries, bins) speech estimates)
Evaluate = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
_ENTRIES_HELD, _ELEMENTS_AT_ONCE = 2048, 32_768


def pair_log_weights(speech: Gmm, noise: Gmm) -> np.ndarray:
    return (noise.log_weights[:, None] + speech.log_weights).ravel()


def pair_gmm(speech: Gmm, noise: Gmm, moments: Callable[..., tuple[np.ndarray, np.ndarray]]) -> Gmm:
    """One Gaussian over y for each pair, from `moments(a, u, b, v)`."""
    means, variances = np.empty((2, len(noise), *speech.means.shape), np.float32)
    step = max(1, 2 * _ELEMENTS_AT_ONCE // speech.means.size)
    for start in range(0, len(noise), step):
        j = slice(start, start + step)
        b, v = noise.means[j, None], noise.variances[j, None]
        means[j], variances[j] = moments(speech.means, speech.variances, b, v)
    bins = speech.means.shape[1]
    return Gmm(pair_log_weights(speech, noise), means.reshape(-1, bins), variances.reshape(-1, bins))


def moments_of_max(
    a: np.ndarray, u: np.ndarray, b: np.ndarray, v: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of max(s, n) (Clark, 1961)."""
    gap, spread = a - b, np.sqrt(u + v)
    log_cdf, log_ratio = log_cdf_and_ratio(np.clip(gap / spread, -8, 8))
    share, bump = np.exp(log_cdf), spread * np.exp(log_cdf + log_ratio)
    excess = gap * share + bump
    return b + excess, v + (u - v) * share + (gap - excess) * excess


def posterior_mean(y: np.ndarray, ranking: Gmm, margin: float | None, evaluate: Evaluate) -> np.ndarray:
    """Weigh exactly, in each frame, the pairs that `ranking` puts within `margin` nats of its best.

    A fixed number of pairs would not do: where noise masks the speech, hundreds share the weight.
    """
    coefficients = ranking.coefficients()
    estimate = np.empty_like(y)
    for block in blocks(len(y), len(ranking)):
        frames, out = y[block], estimate[block]
        rows, pairs = shortlist(powers(frames) @ coefficients.T, np.inf if margin is None else margin)
        cuts = np.append(np.unique(rows[::_ENTRIES_HELD]), len(frames))
        for first, last in pairwise(cuts):
            held = slice(*np.searchsorted(rows, [first, last]))
            out[first:last] = _weigh(frames[first:last], rows[held] - first, pairs[held], ranking, evaluate)
    return estimate


def _weigh(
    frames: np.ndarray, rows: np.ndarray, pairs: np.ndarray, ranking: Gmm, evaluate: Evaluate
) -> np.ndarray:
    scores = ranking.log_weights[pairs]
    means = np.empty((len(rows), frames.shape[1]), np.float32)
    for part in blocks(len(rows), frames.shape[1], _ELEMENTS_AT_ONCE):
        likelihood, means[part] = evaluate(frames, rows[part], pairs[part])
        scores[part] += likelihood
    return posterior_matrix(scores, rows, np.arange(len(rows)), len(rows))[0] @ means


def row_sums(values: np.ndarray) -> np.ndarray:
    """`values.sum(axis=1)`, which BLAS does several times faster."""
    return values @ np.ones(values.shape[1], values.dtype)
