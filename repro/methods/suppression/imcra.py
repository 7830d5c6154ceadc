"""Improved minima controlled recursive averaging (Cohen, 2003).

Two rounds of smoothing and minimum tracking give the prior probability that speech is absent. The noise is
an average of past powers, each weighted by the posterior probability of that.
"""

import numpy as np

from repro.methods.suppression.rules import log_mmse_gain, speech_presence
from repro.methods.suppression.smoothing import over_frequency, over_time

PAPER_HOP = 0.008
SUB_WINDOWS = 8
MINIMUM_BIAS, AVERAGE_BIAS = 1.66, 1.47  # B_min and β
ROUGH_POWER_LIMIT, POWER_LIMIT, SMOOTHED_LIMIT = 4.6, 3.0, 1.67  # γ₀, γ₁ and ζ₀
LEAST_PRIOR_SNR = 10**-2.5


def imcra(power: np.ndarray, hop: float, seconds: float = 0.96) -> np.ndarray:
    keep_power, keep_noise, keep_snr = (factor ** (hop / PAPER_HOP) for factor in (0.9, 0.85, 0.92))
    absence = _speech_absence(power, keep_power, max(round(seconds / SUB_WINDOWS / hop), 1))
    average, speech_snr, estimates = power[0], 1.0, np.empty_like(power)
    for index, frame in enumerate(power):
        estimates[index] = noise = AVERAGE_BIAS * average
        posterior = frame / noise
        prior = keep_snr * speech_snr + (1 - keep_snr) * np.maximum(posterior - 1, 0)
        np.maximum(prior, LEAST_PRIOR_SNR, out=prior)
        speech_snr = log_mmse_gain(prior, posterior) ** 2 * posterior
        presence = speech_presence(absence[index], prior, posterior)
        average = average + (1 - keep_noise) * (1 - presence) * (frame - average)
    return estimates


def _speech_absence(power: np.ndarray, keep: float, sub_window: int) -> np.ndarray:
    local = over_frequency(power, 1)
    smoothed = over_time(local, keep, local[0])
    floor = MINIMUM_BIAS * _running_minimum(smoothed, sub_window)
    quiet = (power < ROUGH_POWER_LIMIT * floor) & (smoothed < SMOOTHED_LIMIT * floor)
    # The second round leaves out strong speech, and holds its value where nothing else is near.
    share = over_frequency(quiet.astype(float), 1)
    quiet_local = over_frequency(power * quiet, 1) / np.where(share > 0, share, 1)
    quiet_smoothed = over_time(quiet_local, np.where(share > 0, keep, 1), local[0])
    floor = MINIMUM_BIAS * _running_minimum(quiet_smoothed, sub_window)
    return np.clip((POWER_LIMIT - power / floor) / (POWER_LIMIT - 1), 0, 1) * (
        smoothed < SMOOTHED_LIMIT * floor
    )


def _running_minimum(values: np.ndarray, sub_window: int) -> np.ndarray:
    """The minimum over the current sub-window so far and the `SUB_WINDOWS` before it."""
    padded = np.pad(values, ((0, -len(values) % sub_window), (0, 0)), "edge")
    minima = np.minimum.accumulate(padded.reshape(-1, sub_window, values.shape[1]), axis=1)
    finished = minima[:, -1:].copy()
    earlier = np.full_like(finished, np.inf)
    for age in range(1, SUB_WINDOWS + 1):
        earlier[age:] = np.minimum(earlier[age:], finished[:-age])
    return np.minimum(minima, earlier).reshape(padded.shape)[: len(values)]
