"""Hu and Loizou's (2008) regressions of listeners' ratings on PESQ, LLR, WSS and segmental SNR."""

import math

import numpy as np

from repro.metrics.frames import mean_of_best
from repro.metrics.llr import frame_ratios
from repro.metrics.pesq import column, pesq
from repro.metrics.segmental_snr import segmental_snr
from repro.metrics.wss import wss


def csig(*, reference: np.ndarray, estimate: np.ndarray, sample_rate: int) -> float:
    """Predicted rating of speech distortion, from 1 to 5."""
    quality, slope = _pesq_and_wss(reference, estimate, sample_rate)
    envelope = _unlimited_llr(reference, estimate, sample_rate)
    return _rating(3.093 + 0.603 * quality - 0.009 * slope - 1.029 * envelope)


def cbak(*, reference: np.ndarray, estimate: np.ndarray, sample_rate: int) -> float:
    """Predicted rating of background intrusiveness, from 1 to 5."""
    quality, slope = _pesq_and_wss(reference, estimate, sample_rate)
    snr = segmental_snr(reference=reference, estimate=estimate, sample_rate=sample_rate)
    return _rating(1.634 + 0.478 * quality - 0.007 * slope + 0.063 * snr)


def covl(*, reference: np.ndarray, estimate: np.ndarray, sample_rate: int) -> float:
    """Predicted rating of overall quality, from 1 to 5."""
    quality, slope = _pesq_and_wss(reference, estimate, sample_rate)
    envelope = _unlimited_llr(reference, estimate, sample_rate)
    return _rating(1.594 + 0.805 * quality - 0.007 * slope - 0.512 * envelope)


def _pesq_and_wss(reference: np.ndarray, estimate: np.ndarray, sample_rate: int) -> tuple[float, float]:
    quality = pesq(reference=reference, estimate=estimate, sample_rate=sample_rate)
    if column(sample_rate) == "pesq_nb":
        # The regressions were fitted to raw P.862 scores, so undo the mapping of P.862.1.
        quality = (4.6607 - math.log(4 / (quality - 0.999) - 1)) / 1.4945
    return quality, wss(reference=reference, estimate=estimate, sample_rate=sample_rate)


def _unlimited_llr(reference: np.ndarray, estimate: np.ndarray, sample_rate: int) -> float:
    return mean_of_best(frame_ratios(reference, estimate, sample_rate))


def _rating(value: float) -> float:
    return min(max(value, 1.0), 5.0)
