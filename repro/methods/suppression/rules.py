"""Gains as functions of the a priori SNR ξ and the a posteriori SNR γ, with v = γ ξ / (1 + ξ)."""

from collections.abc import Callable

import numpy as np
from scipy.special import exp1, i0e, i1e

Gain = Callable[[np.ndarray, np.ndarray], np.ndarray]


def subtraction_gain(posterior: np.ndarray) -> np.ndarray:
    """Magnitude subtraction (Boll, 1979). It is negative where the noise exceeds the power."""
    return 1 - posterior**-0.5


def wiener_gain(prior: np.ndarray, posterior: np.ndarray) -> np.ndarray:
    return prior / (1 + prior)


def mmse_gain(prior: np.ndarray, posterior: np.ndarray) -> np.ndarray:
    """The MMSE amplitude estimator (Ephraim and Malah, 1984)."""
    v = posterior * prior / (1 + prior)
    return np.sqrt(np.pi / 4 * v) / posterior * ((1 + v) * i0e(v / 2) + v * i1e(v / 2))


def log_mmse_gain(prior: np.ndarray, posterior: np.ndarray) -> np.ndarray:
    """The MMSE log-amplitude estimator (Ephraim and Malah, 1985)."""
    wiener = prior / (1 + prior)
    return wiener * np.exp(0.5 * exp1(wiener * posterior))


def speech_presence(absence: np.ndarray, prior: np.ndarray, posterior: np.ndarray) -> np.ndarray:
    """The posterior probability of speech, given the prior probability of its absence."""
    v = np.minimum(posterior * prior / (1 + prior), 700)  # exp(−v) must not underflow to 0 / 0.
    return (1 - absence) / (1 - absence + absence * (1 + prior) * np.exp(-v))


def decision_directed(
    gain_of: Gain, posterior: np.ndarray, keep: float, least_prior: float
) -> tuple[np.ndarray, np.ndarray]:
    """The gain and ξ, where ξ[t] = keep · G[t − 1]² γ[t − 1] + (1 − keep) · max(γ[t] − 1, 0)."""
    priors = (1 - keep) * np.maximum(posterior - 1, 0)
    gains, carried = np.empty_like(posterior), keep
    for index, (prior, frame) in enumerate(zip(priors, posterior, strict=True)):
        np.maximum(prior + carried, least_prior, out=prior)
        gains[index] = gain = gain_of(prior, frame)
        carried = keep * gain * gain * frame
    return gains, priors
