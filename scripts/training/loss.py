"""The training loss. A real gain for each band lets it work on band powers, with no inverse transform."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from repro.network.features import BAND_STARTS, BAND_WIDTHS, band_means, features

from .augment import Mixture

_WIDTHS = torch.tensor(BAND_WIDTHS, dtype=torch.float32)
# STOI's fifteen third-octave bands from 150 Hz, and its segments of 384 ms.
_EDGES = np.rint(150 * 2 ** ((np.arange(16) - 0.5) / 3) / 31.25)
_THIRD_OCTAVES = _WIDTHS[:, None] * torch.tensor(
    (BAND_STARTS[:, None] >= _EDGES[:-1]) & (BAND_STARTS[:, None] < _EDGES[1:])
)
_SEGMENT, _SEGMENT_HOP = 24, 6


class Batch(NamedTuple):
    features: Tensor
    noisy: Tensor  # |Y|², (batch, frames, BANDS), like the next two
    speech: Tensor  # |S|²
    cross: Tensor  # Re(Y S*)
    active: Tensor  # (batch, frames)


def batch_of(mixtures: list[Mixture]) -> Batch:
    def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return band_means((a * b.conj()).real)

    rows = []
    for item in mixtures:
        noisy = item.speech + item.noise
        rows.append((product(noisy, noisy), product(item.speech, item.speech), product(noisy, item.speech)))
    powers = [np.stack(column) for column in zip(*rows, strict=True)]
    active = np.stack([item.active for item in mixtures]).astype(np.float32)
    return Batch(*map(torch.from_numpy, (features(powers[0]), *powers, active)))


def losses(gain_logits: Tensor, presence_logits: Tensor, batch: Batch) -> dict[str, Tensor]:
    """The weighted terms, to be summed."""
    gain = gain_logits.sigmoid()
    estimate = gain.square() * batch.noisy
    return {
        "distortion": 0.1 * _distortion_db(gain, estimate, batch),
        "spectrum": 0.6 * _compressed_error(estimate, batch),
        "envelope": 3.0 * _envelope_mismatch(estimate, batch),
        "presence": 0.6 * functional.binary_cross_entropy_with_logits(presence_logits, batch.active),
    }


def _distortion_db(gain: Tensor, estimate: Tensor, batch: Batch) -> Tensor:
    """Minus the output SNR, which stops counting near 35 dB."""
    error = ((estimate - 2 * gain * batch.cross + batch.speech) @ _WIDTHS).sum(1).clamp_min(0)
    speech, noisy = (batch.speech @ _WIDTHS).sum(1), (batch.noisy @ _WIDTHS).sum(1)
    reference = torch.where(speech > 0, speech, noisy)
    return 10 * torch.log10(error / reference + torch.where(speech > 0, 3e-4, 3e-3)).mean()


def _compressed_error(estimate: Tensor, batch: Batch) -> Tensor:
    """Error in loudness, for which quiet bands matter too, as they do for PESQ."""
    loudness, target = ((power + 1e-6).log().mul(0.2).exp() for power in (estimate, batch.speech))
    return torch.log((loudness - target).square().mean((1, 2)) + 2e-3).mean()


def _envelope_mismatch(estimate: Tensor, batch: Batch) -> Tensor:
    """One minus the correlation of band envelopes, over the segments that hold speech."""

    def segments(power: Tensor) -> Tensor:
        envelopes = (power @ _THIRD_OCTAVES + 1e-6).sqrt().unfold(1, _SEGMENT, _SEGMENT_HOP)
        return functional.normalize(envelopes - envelopes.mean(-1, keepdim=True), dim=-1, eps=1e-3)

    correlation = (segments(estimate) * segments(batch.speech)).sum(-1).mean(-1)
    weight = batch.active.unfold(1, _SEGMENT, _SEGMENT_HOP).mean(-1).square()
    return ((1 - correlation) * weight).sum() / (weight.sum() + 1e-6)
