"""Processing a long recording in overlapping segments, so that memory does not grow with it."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

SEGMENT_SECONDS, OVERLAP_SECONDS = 32, 3


def in_segments(
    process: Callable[[np.ndarray, int], np.ndarray], blocks: Iterable[np.ndarray], sample_rate: int
) -> Iterator[np.ndarray]:
    """Apply `process(segment, start)` to a stream of (samples, channels) blocks, and cross-fade the results.

    A recording of up to two segments is processed whole, and the last segment is never a short one.
    """
    step, overlap = SEGMENT_SECONDS * sample_rate, OVERLAP_SECONDS * sample_rate
    fade = np.sin(np.linspace(0, np.pi / 2, overlap))[:, None] ** 2
    waiting: list[np.ndarray] = []
    start, tail = 0, None

    def faded_in(segment: np.ndarray) -> np.ndarray:
        result = process(segment, start)
        if tail is not None:
            result[:overlap] = tail + fade * (result[:overlap] - tail)
        return result

    for block in blocks:
        waiting.append(block)
        while sum(map(len, waiting)) > 2 * step:
            held = waiting[0] if len(waiting) == 1 else np.concatenate(waiting)
            result = faded_in(held[: step + overlap])
            yield result[:step]
            start, tail, waiting = start + step, result[step:], [held[step:]]
    yield faded_in(np.concatenate(waiting))
