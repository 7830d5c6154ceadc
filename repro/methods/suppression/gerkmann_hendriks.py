"""Noise tracking by speech presence probability with fixed priors (Gerkmann and Hendriks, 2012).

p = 1 / (1 + (1 + ξ) exp(−γ ξ / (1 + ξ))), and the estimate moves towards the power in proportion to 1 − p.
"""

import numpy as np

PAPER_HOP = 0.016
SPEECH_SNR = 10**1.5  # ξ, the SNR that is typical where speech is present
STUCK = 0.99
START_SECONDS = 0.08


def gerkmann_hendriks(power: np.ndarray, hop: float) -> np.ndarray:
    keep_noise, keep_presence = 0.8 ** (hop / PAPER_HOP), 0.9 ** (hop / PAPER_HOP)
    noise = power[: max(round(START_SECONDS / hop), 1)].mean(axis=0)
    mean_presence = np.full(power.shape[1], 0.5)
    estimates = np.empty_like(power)
    for index, frame in enumerate(power):
        presence = 1 / (1 + (1 + SPEECH_SNR) * np.exp(frame / noise * (-SPEECH_SNR / (1 + SPEECH_SNR))))
        mean_presence += (1 - keep_presence) * (presence - mean_presence)
        # A bin that always looks like speech would otherwise never follow a rise in the noise.
        np.minimum(presence, STUCK, out=presence, where=mean_presence > STUCK)
        estimates[index] = noise = noise + (1 - keep_noise) * (1 - presence) * (frame - noise)
    return estimates
