"""The optimally modified log-spectral amplitude rule (Cohen and Berdugo, 2001).

G = G_LSA^p · G_min^(1 − p). The prior for the speech probability p comes from the recent a priori SNR,
averaged over nearby bins, over a wide band and over the whole frame.
"""

import numpy as np

from repro.methods.suppression.rules import speech_presence
from repro.methods.suppression.smoothing import over_frequency, over_time

PAPER_HOP = 0.008
LOCAL_BINS, GLOBAL_BINS = 1, 15
ABSENT_SNR, PRESENT_SNR = 10**-1.0, 10**-0.5  # ζ_min and ζ_max
LOWEST_PEAK, HIGHEST_PEAK = 1.0, 10.0
MOST_ABSENCE = 0.95


def omlsa_gain(
    log_mmse: np.ndarray, prior: np.ndarray, posterior: np.ndarray, gain_floor: float, hop: float
) -> np.ndarray:
    delayed = np.concatenate([prior[:1], prior[:-1]])
    recent = over_time(delayed, 0.7 ** (hop / PAPER_HOP), prior[0])
    local, wide = (_likelihood(over_frequency(recent, reach)) for reach in (LOCAL_BINS, GLOBAL_BINS))
    absence = np.minimum(1 - local * wide * _frame_likelihood(recent.mean(axis=1))[:, None], MOST_ABSENCE)
    presence = speech_presence(absence, prior, posterior)
    return log_mmse**presence * gain_floor ** (1 - presence)


def _likelihood(snr: np.ndarray) -> np.ndarray:
    return np.clip(np.log(snr / ABSENT_SNR) / np.log(PRESENT_SNR / ABSENT_SNR), 0, 1)


def _frame_likelihood(snr: np.ndarray) -> np.ndarray:
    """One while the SNR rises. As it falls, it is judged against its last peak, which spares weak tails."""
    rising = (np.diff(snr, prepend=0) > 0) & (snr > ABSENT_SNR)
    last_rise = np.maximum.accumulate(np.where(rising, np.arange(len(snr)), 0))
    peak = np.clip(snr[last_rise], LOWEST_PEAK, HIGHEST_PEAK)
    return np.where(rising, 1, _likelihood(snr / peak))
