"""The U-Net's forward pass. Activations are (frames, positions along frequency, channels).

scripts/training/model.py defines the same network in torch, under the same names.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

Weights = dict[str, np.ndarray]
FINE, COARSE = 32, 8  # positions along frequency


def forward(weights: Weights, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Logits of the (frames, bands) gains and of the (frames,) speech presence."""

    def linear(name: str, x: np.ndarray, positions: int) -> np.ndarray:
        """Regroup `x` into `positions`, and map the channels of each."""
        return _linear(weights, name, _regroup(x, positions))

    def blocks(name: str, x: np.ndarray, dilations: tuple[int, ...], first: int = 0) -> np.ndarray:
        for index, dilation in enumerate(dilations, first):
            spread = _convolution(weights, f"{name}.{index}.spread", x, dilation)
            x = x + _linear(weights, f"{name}.{index}.mix", _relu(spread))
        return x

    entry = _convolution(weights, "entry", _regroup(features, FINE), 1)
    fine = blocks("fine_in", entry + weights["position"].reshape(FINE, -1), (1, 2))
    coarse = blocks("coarse_in", linear("to_coarse", fine, COARSE), (1, 4))
    whole = _recurrence(weights, "whole", _relu(linear("to_whole", coarse, 1)))
    coarse = _recurrence(weights, "coarse_out.0", coarse + _regroup(linear("from_whole", whole, 1), COARSE))
    coarse = blocks("coarse_out", coarse, (2,), first=1)
    fine = blocks("fine_out", fine + _regroup(linear("from_coarse", coarse, COARSE), FINE), (2, 1))
    presence = linear("presence", _relu(linear("summary", coarse, 1)), 1)
    return linear("gain", fine, FINE).reshape(len(features), -1), presence.ravel()


def _regroup(x: np.ndarray, positions: int) -> np.ndarray:
    return x.reshape(len(x), positions, -1)


def _relu(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0, out=x)


def _linear(weights: Weights, name: str, x: np.ndarray) -> np.ndarray:
    # One large product is several times faster than one for each frame.
    y = x.reshape(-1, x.shape[-1]) @ weights[f"{name}.weight"].T
    if f"{name}.bias" in weights:
        y += weights[f"{name}.bias"]
    return y.reshape(*x.shape[:-1], -1)


def _convolution(weights: Weights, name: str, x: np.ndarray, dilation: int) -> np.ndarray:
    """3 × 3, as one product for each tap in time, on rows that hold three neighbouring positions."""
    frames, positions, channels = x.shape
    padded = np.zeros((frames + 2 * dilation, positions + 2, channels), np.float32)
    padded[dilation:-dilation, 1:-1] = x
    windows = sliding_window_view(padded.reshape(len(padded), -1), 3 * channels, axis=1)[:, ::channels]
    rows = windows.reshape(-1, 3 * channels)
    y = np.tile(weights[f"{name}.bias"], (frames * positions, 1))
    for tap, kernel in enumerate(np.split(weights[f"{name}.weight"], 3, axis=1)):
        y += rows[tap * dilation * positions :][: len(y)] @ kernel.T
    return y.reshape(frames, positions, -1)


def _recurrence(weights: Weights, name: str, x: np.ndarray) -> np.ndarray:
    """A residual bidirectional LSTM. Both directions and all positions advance in one Python loop."""
    frames, positions, channels = x.shape

    def both(kind: str) -> np.ndarray:
        return np.stack([weights[f"{name}.lstm.{kind}_l0{way}"].T for way in ("", "_reverse")])

    units = both("weight_hh").shape[1]
    # sigmoid(z) = (1 + tanh(z / 2)) / 2, so one tanh serves all four gates.
    scale = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), units)
    offset = 1 - scale
    feedback = np.ascontiguousarray(both("weight_hh") * scale)
    drive = np.stack([x, x[::-1]]).reshape(2, -1, channels) @ (both("weight_ih") * scale)
    drive += ((both("bias_ih") + both("bias_hh")) * scale)[:, None]
    drive = drive.reshape(2, frames, positions, -1)

    states = np.zeros((frames + 1, 2, positions, units), np.float32)
    cell, gates = np.zeros_like(states[0]), np.empty_like(drive[:, 0])
    admit, keep, candidate, emit = np.split(gates, 4, axis=-1)
    for frame in range(frames):
        np.matmul(states[frame], feedback, out=gates)
        gates += drive[:, frame]
        np.tanh(gates, out=gates)
        gates *= scale
        gates += offset
        cell *= keep
        cell += admit * candidate
        np.multiply(emit, np.tanh(cell), out=states[frame + 1])
    return x + _linear(weights, f"{name}.mix", np.concatenate([states[1:, 0], states[:0:-1, 1]], axis=-1))
