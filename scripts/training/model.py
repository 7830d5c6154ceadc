"""The network in torch, with the rival designs that it was chosen from.

Activations are (batch, frames, positions, channels). Every weight is a matrix, laid out as NumPy uses it.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from repro.network.features import BANDS, FEATURES
from repro.network.layers import COARSE, FINE


class Convolution(nn.Linear):
    """3 × 3 over time and frequency, with the taps `dilation` frames apart."""

    def __init__(self, inputs: int, outputs: int, dilation: int = 1) -> None:
        super().__init__(9 * inputs, outputs)
        self.dilation = (dilation, 1)

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.weight.view(self.out_features, 3, 3, -1).permute(0, 3, 1, 2)
        y = functional.conv2d(x.permute(0, 3, 1, 2), kernel, self.bias, 1, self.dilation, self.dilation)
        return y.permute(0, 2, 3, 1)


class Block(nn.Module):
    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        self.spread = Convolution(channels, channels, dilation)
        self.mix = nn.Linear(channels, channels, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.mix(self.spread(x).relu())


class Recurrence(nn.Module):
    """A bidirectional LSTM along time, shared by all positions."""

    def __init__(self, channels: int, units: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(channels, units, bidirectional=True)
        self.mix = nn.Linear(2 * units, channels, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        batch, frames, positions, channels = x.shape
        states, _ = self.lstm(x.transpose(0, 1).reshape(frames, -1, channels))
        return x + self.mix(states).view(frames, batch, positions, channels).transpose(0, 1)


def regroup(x: Tensor, positions: int) -> Tensor:
    """Trade positions along frequency for channels, or back."""
    return x.reshape(*x.shape[:2], positions, -1)


class UNet(nn.Module):
    """Narrows frequency from 128 bands to 32, 8 and 1 positions, and widens it again."""

    def __init__(self, recurrent: bool = True, fine: int = 32, coarse: int = 64, whole: int = 128) -> None:
        super().__init__()
        self.entry = Convolution(FEATURES * BANDS // FINE, fine)
        self.position = nn.Parameter(torch.zeros(FINE * fine))
        self.fine_in = nn.Sequential(Block(fine, 1), Block(fine, 2))
        self.to_coarse = nn.Linear(fine * FINE // COARSE, coarse)
        self.coarse_in = nn.Sequential(Block(coarse, 1), Block(coarse, 4))
        self.to_whole = nn.Linear(coarse * COARSE, whole)
        self.whole = Recurrence(whole, whole // 2) if recurrent else nn.Identity()
        self.from_whole = nn.Linear(whole, coarse * COARSE)
        first = Recurrence(coarse, coarse // 2) if recurrent else Block(coarse, 16)
        self.coarse_out = nn.Sequential(first, Block(coarse, 2 if recurrent else 8))
        self.from_coarse = nn.Linear(coarse, fine * FINE // COARSE)
        self.fine_out = nn.Sequential(Block(fine, 2), Block(fine, 1))
        self.gain = nn.Linear(fine, BANDS // FINE)
        self.summary = nn.Linear(coarse * COARSE, 32)
        self.presence = nn.Linear(32, 1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the (batch, frames, BANDS) gains and of the (batch, frames) speech presence."""
        entry = self.entry(regroup(features, FINE))
        fine = self.fine_in(entry + self.position.view(FINE, -1))
        coarse = self.coarse_in(self.to_coarse(regroup(fine, COARSE)))
        whole = self.whole(self.to_whole(regroup(coarse, 1)).relu())
        coarse = self.coarse_out(coarse + regroup(self.from_whole(whole), COARSE))
        fine = self.fine_out(fine + regroup(self.from_coarse(coarse), FINE))
        presence = self.presence(self.summary(regroup(coarse, 1)).relu())
        return self.gain(fine).flatten(2), presence.flatten(1)


class FullBand(nn.Module):
    """Two bidirectional LSTMs on the whole spectrum, with nothing shared along frequency."""

    def __init__(self, width: int = 256) -> None:
        super().__init__()
        self.entry = nn.Linear(FEATURES * BANDS, width)
        self.body = nn.Sequential(Recurrence(width, width // 2), Recurrence(width, width // 2))
        self.gain = nn.Linear(width, BANDS)
        self.presence = nn.Linear(width, 1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        states = self.body(self.entry(regroup(features, 1)).relu())
        return self.gain(states).flatten(2), self.presence(states).flatten(1)


DESIGNS = {"recurrent_unet": UNet, "convolutional_unet": lambda: UNet(recurrent=False), "full_band": FullBand}
SHIPPED_DESIGN = "recurrent_unet"


def save_weights(model: nn.Module, path: Path) -> None:
    """In half precision, which halves the file."""
    weights = {name: values.half().numpy() for name, values in model.state_dict().items()}
    np.savez(path, allow_pickle=False, **weights)
