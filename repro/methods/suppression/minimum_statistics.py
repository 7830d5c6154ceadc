"""Minimum statistics with optimal smoothing (Martin, 2001).

The power is smoothed as strongly as its distance from the noise allows. Its minimum over about 1.5 s,
corrected for the bias of a minimum, is the noise. The search runs in sub-windows, to follow rising noise.
"""

from collections import deque

import numpy as np

PAPER_HOP = 0.016
SUB_WINDOWS = 8
# The paper's M(D), for the mean of the minimum of D frames. It tends to 1.
_D = np.array([np.inf, 160, 140, 120, 80, 60, 40, 30, 20, 15, 10, 8, 5, 2, 1])
_M = np.array([1, 0.91, 0.9, 0.89, 0.865, 0.841, 0.8, 0.762, 0.705, 0.668, 0.61, 0.58, 0.48, 0.26, 0])
# The factor by which the noise may rise in 12 of the paper's frames, below each normalised variance.
_RISES = {0.03: 8.0, 0.05: 4.0, 0.06: 2.0, np.inf: 1.2}


def minimum_statistics(power: np.ndarray, hop: float, seconds: float = 1.536) -> np.ndarray:
    smoother, search = _Smoother(power[0], hop), _MinimumSearch(power[0], hop, seconds)
    noise, estimates = power[0], np.empty_like(power)
    for index, frame in enumerate(power):
        estimates[index] = noise = search.step(index, *smoother.step(frame, noise))
    return estimates


class _Smoother:
    def __init__(self, first: np.ndarray, hop: float) -> None:
        self.hop = hop
        self.most, self.least, self.keep_match, self.most_for_moments = (
            factor ** (hop / PAPER_HOP) for factor in (0.96, 0.3, 0.7, 0.8)
        )
        self.smoothed, self.mean, self.mean_square, self.match = first, first, first**2, 1.0

    def step(self, frame: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The smoothed power, and its normalised variance 1 / Q_eq."""
        total = self.smoothed.sum()
        match = max(1 / (1 + (total / frame.sum() - 1) ** 2), self.keep_match)
        self.match += (1 - self.keep_match) * (match - self.match)
        keep = self.most * self.match / (1 + (self.smoothed / noise - 1) ** 2)
        # At a high SNR the power must be able to fall back to the noise within 64 ms.
        np.maximum(keep, min(self.least, (total / noise.sum()) ** (-self.hop / 0.064)), out=keep)
        self.smoothed = keep * self.smoothed + (1 - keep) * frame
        follow = 1 - np.minimum(keep * keep, self.most_for_moments)
        self.mean = self.mean + follow * (self.smoothed - self.mean)
        self.mean_square = self.mean_square + follow * (self.smoothed**2 - self.mean_square)
        return self.smoothed, np.minimum(np.abs(self.mean_square - self.mean**2) / (2 * noise**2), 0.5)


class _MinimumSearch:
    def __init__(self, first: np.ndarray, hop: float, seconds: float) -> None:
        self.length = max(round(seconds / SUB_WINDOWS / hop), 3)
        self.rise_exponent = self.length * hop / (12 * PAPER_HOP)
        frames = np.array([[SUB_WINDOWS * self.length], [self.length]])
        m = np.interp(frames**-0.5, _D**-0.5, _M)
        self.bias_slope, self.bias_bend = 2 * (frames - 1) * (1 - m), 2 * m
        self.past: deque[np.ndarray] = deque(maxlen=SUB_WINDOWS)
        # This sub-window's minimum, corrected as the minimum of the whole window and as its own.
        self.current = np.full((2, len(first)), np.inf)
        self.is_local = np.zeros(len(first), bool)
        self.minimum = self.noise = first

    def step(self, index: int, smoothed: np.ndarray, variance: np.ndarray) -> np.ndarray:
        mean_variance = variance.sum() / len(variance)
        bias = 1 + self.bias_slope * variance / (1 - self.bias_bend * variance)
        corrected = bias * (smoothed * (1 + 2.12 * mean_variance**0.5))
        lower = corrected[0] < self.current[0]
        np.copyto(self.current, corrected, where=lower)
        if index % self.length == 0:
            self._end_sub_window(self.is_local & ~lower, mean_variance)
        elif index % self.length > 1:
            self.is_local |= lower
            self.noise = self.minimum = np.minimum(self.current[1], self.minimum)
        return self.noise

    def _end_sub_window(self, has_local_minimum: np.ndarray, mean_variance: float) -> None:
        whole, own = self.current
        self.past.append(whole.copy())
        self.minimum = np.min(self.past, axis=0)
        rise = next(rise for bound, rise in _RISES.items() if mean_variance < bound) ** self.rise_exponent
        risen = has_local_minimum & (self.minimum < own) & (own < rise * self.minimum)
        for minimum in (self.minimum, *self.past):
            np.copyto(minimum, own, where=risen)
        whole.fill(np.inf)
        self.is_local.fill(False)
