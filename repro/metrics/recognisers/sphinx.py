"""PocketSphinx, a GMM-HMM recogniser, with the US English model that it ships."""

from functools import cache
from typing import Any

import numpy as np
from pocketsphinx import Decoder

SEARCHES: dict[str, dict[str, Any]] = {
    "stock": {},
    # Noise flattens the acoustic scores, so a cap on active states prunes better than a narrower beam.
    "fast": {"maxhmmpf": 3000, "fwdflat": False},
}
PRIMER = 0.03 * np.random.default_rng(0).standard_normal(3200)


def transcribe(signal: np.ndarray, search: str) -> str:
    decoder = _decoder(search)
    # A new decoder scores slightly differently from a used one, so every utterance follows the same sound.
    _decode(decoder, PRIMER)
    return _decode(decoder, signal)


def _decode(decoder: Decoder, signal: np.ndarray) -> str:
    decoder.reinit_feat()  # Forgets the last utterance's noise estimate and cepstral mean.
    decoder.start_utt()
    decoder.process_raw(np.round(signal * 32767).astype(np.int16).tobytes(), full_utt=True)
    decoder.end_utt()
    hypothesis = decoder.hyp()
    return hypothesis.hypstr if hypothesis else ""


@cache
def _decoder(search: str) -> Decoder:
    return Decoder(loglevel="FATAL", **SEARCHES[search])
