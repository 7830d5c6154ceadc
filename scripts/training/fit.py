"""The training loop."""

import ctypes
import platform
import time
from collections import Counter

import numpy as np
import torch
from torch import nn

from .augment import mixture
from .corpus import Corpus
from .loss import batch_of, losses
from .model import DESIGNS
from .muon import Muon
from .noise import noise_bank

BATCH = 6
LEARNING_RATE = 4e-3  # for runs of up to 1,000 steps
WARM_UP_STEPS = 50
REPORT_STEPS = 250


def fit(design: str, corpus: Corpus, steps: int, seed: int) -> nn.Module:
    _keep_freed_memory()
    # One thread makes the order of sums, and so the weights, repeatable.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    started = time.process_time()
    bank = noise_bank(rng, corpus, clips=min(4000, 8 + steps // 2))
    model = DESIGNS[design]()
    optimisers = _optimisers(model)
    # A long run at the short run's rate stalls on the noise of its gradients.
    peak_rate = LEARNING_RATE * min(1, 1000 / steps) ** 0.5
    totals: Counter[str] = Counter()
    for step in range(1, steps + 1):
        batch = batch_of([mixture(rng, corpus, bank) for _ in range(BATCH)])
        terms = losses(*model(batch.features), batch)
        model.zero_grad()
        torch.stack(list(terms.values())).sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 3.0, error_if_nonfinite=True)
        # Falling to zero averages out the noise of small batches.
        rate = peak_rate * min(step / WARM_UP_STEPS, 1, (steps + 1 - step) / (0.8 * steps))
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        totals.update({name: term.item() / REPORT_STEPS for name, term in terms.items()})
        if step % REPORT_STEPS == 0:
            means = " ".join(f"{name} {mean:.3f}" for name, mean in totals.items())
            print(f"step {step}, {time.process_time() - started:.0f} CPU s: {means}", flush=True)
            totals.clear()
    return model.eval()


def _optimisers(model: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices; Adam for biases and the output layers."""
    hidden = [weight for weight in model.parameters() if weight.ndim == 2 and not _is_output(model, weight)]
    rest = [weight for weight in model.parameters() if weight.ndim != 2 or _is_output(model, weight)]
    return [Muon(hidden), torch.optim.Adam(rest, betas=(0.9, 0.98), fused=True)]


def _is_output(model: nn.Module, weight: nn.Parameter) -> bool:
    return weight is model.get_parameter("gain.weight") or weight is model.get_parameter("presence.weight")


def _keep_freed_memory() -> None:
    """glibc hands large blocks back to the kernel, and faulting them in again takes a third of each step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 1 << 30)
        libc.mallopt(mmap_threshold, 1 << 30)
