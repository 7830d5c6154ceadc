"""Scores on the speakers and noises that `training_corpus(hold_out=True)` leaves out."""

from collections.abc import Callable

import numpy as np
import torch
from pesq import pesq
from pystoi import stoi

from repro.audio.level import energy
from repro.methods.nmf import nmf
from repro.network.inference import Network

from .sentences import Sentence


def as_network(model: torch.nn.Module) -> Network:
    @torch.no_grad()
    def network(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        gains, presence = model(torch.from_numpy(features)[None])
        return gains[0].numpy(), presence[0].numpy()

    return network


def quality(sentences: list[Sentence], denoise: Callable[[np.ndarray, int], np.ndarray]) -> np.ndarray:
    """(sentences, 3): SI-SDR, PESQ and STOI."""
    scores = []
    for item in sentences:
        clean, rate = item.clean, item.sample_rate
        estimate = denoise(item.noisy, rate)
        target = clean * (clean @ estimate) / energy(clean)
        si_sdr = 10 * np.log10(energy(target) / energy(estimate - target))
        scores.append(
            (si_sdr, pesq(rate, clean, estimate, "nb" if rate == 8000 else "wb"), stoi(clean, estimate, rate))
        )
    return np.array(scores)


def nmf_gain_db(sentences: list[Sentence], decisions: list[np.ndarray]) -> float:
    """NMF's mean SNR improvement with these decisions as its detector."""
    gains = [
        energy(item.noisy - item.clean)
        / energy(nmf(item.noisy, item.sample_rate, speech_active=active) - item.clean)
        for item, active in zip(sentences, decisions, strict=True)
    ]
    return float(np.mean(10 * np.log10(gains)))
