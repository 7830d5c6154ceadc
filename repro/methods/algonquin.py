"""Algonquin: y = g(s, n) + N(0, ψ) with g = ½ ln(e²ˢ + e²ⁿ), linearised again at each step.

From (s, n) = (a, b): w = 1 / (1 + exp(−2 (s − n))), e = y − g − w (a − s) − (1 − w)(b − n) and
z = w² u + (1 − w)² v + ψ. Then (s, n) moves towards (a + w u e / z, b + (1 − w) v e / z). At the end
m = s and l = N(e; 0, z). Full steps oscillate in some bins, so every step after the first is halved.
"""

from functools import partial

import numpy as np

from repro.methods.gmm.mixture import Gmm
from repro.methods.gmm.pairs import moments_of_max, pair_gmm, posterior_mean, row_sums
from repro.methods.gmm.separation import NoiseComponents, separate, unless_prologue
from repro.methods.gmm.speech_model import SpeechModel
from repro.parameters import Iterations, Positive, Seed


@unless_prologue
def algonquin(
    noisy: np.ndarray,
    sample_rate: int,
    *,
    speech_model: SpeechModel,
    noise: np.ndarray | None = None,
    speech_active: np.ndarray | None = None,
    noise_components: NoiseComponents = 8,
    error_variance: Positive = 0.1,
    iterations: Iterations = 3,
    shortlist_margin: Positive | None = 25.0,
    seed: Seed = 0,
) -> np.ndarray:
    """GMM separation by iterated linearisation of the power sum."""
    estimator = partial(estimate, psi=error_variance, iterations=iterations, margin=shortlist_margin)
    return separate(estimator, noisy, sample_rate, speech_model, noise, speech_active, noise_components, seed)


def estimate(
    y: np.ndarray, speech: Gmm, noise: Gmm, psi: float, iterations: int, margin: float | None
) -> np.ndarray:
    ranking = pair_gmm(speech, noise, partial(_moments, psi))
    return posterior_mean(y, ranking, margin, partial(_evaluate, speech, noise, psi, iterations))


def _moments(
    psi: float, a: np.ndarray, u: np.ndarray, b: np.ndarray, v: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Halfway between the first linearisation and the Max model, which ranks pairs better than either."""
    w = _speech_share(a - b)
    mean, variance = moments_of_max(a, u, b, v)
    return (a - np.log(w) / 2 + mean + 0.1) / 2, (w * w * u + (1 - w) ** 2 * v + variance) / 2 + psi


def _speech_share(gap: np.ndarray) -> np.ndarray:
    w = gap * -2
    np.exp(np.minimum(w, 80, out=w), out=w)
    w += 1
    return np.divide(1, w, out=w)


def _evaluate(
    speech: Gmm,
    noise: Gmm,
    psi: float,
    iterations: int,
    frames: np.ndarray,
    rows: np.ndarray,
    pairs: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    j, i = np.divmod(pairs, len(speech))
    a, u, v = speech.means.take(i, axis=0), speech.variances.take(i, axis=0), noise.variances.take(j, axis=0)
    prior_gap, deviation = a - noise.means.take(j, axis=0), frames.take(rows, axis=0) - a
    # The state is s − a and (s − a) − (n − b). As g = s − ½ ln w, e = y − a + ½ ln w − (1 − w) · gap_shift.
    shift = gap_shift = prior_gap
    for step in range(iterations):
        w = _speech_share(prior_gap + gap_shift if step else prior_gap)
        rest = 1 - w
        e = np.log(w)
        e *= 0.5
        e += deviation
        if step:
            e -= rest * gap_shift
        speech_pull, noise_pull = w * u, rest * v
        z = np.multiply(w, speech_pull, out=w)
        z += np.multiply(rest, noise_pull, out=rest)
        z += psi
        ratio = e / z
        speech_pull *= ratio
        shift = _halfway(shift, speech_pull) if step else speech_pull
        if step < iterations - 1:
            noise_pull *= ratio
            target = np.subtract(speech_pull, noise_pull, out=noise_pull)
            gap_shift = _halfway(gap_shift, target) if step else target
    return (np.einsum("ef,ef->e", e, ratio) + row_sums(np.log(z))) / -2, np.add(a, shift, out=a)


def _halfway(state: np.ndarray, target: np.ndarray) -> np.ndarray:
    state += target
    state *= 0.5
    return state
