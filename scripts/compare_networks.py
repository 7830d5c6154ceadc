"""Train each design briefly without two speakers and five noises, and score it on those beside the rivals.

Needs the extras `train`, `rnnoise` and `silero`, and the tuning data in $REPRO_DATA.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
from training.corpus import Corpus, held_out_corpus, training_corpus
from training.fit import fit
from training.held_out import as_network, nmf_gain_db, quality
from training.model import DESIGNS, SHIPPED_DESIGN
from training.sentences import Sentence, detection_errors, sentence_grid

from repro.audio.level import energy
from repro.methods.rnnoise import rnnoise
from repro.network.inference import Network, analyse_with
from repro.vad.qio import RATE as NARROW_BAND
from repro.vad.silero import silero

Processor = Callable[[np.ndarray, int], np.ndarray]
THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7)


def denoise(network: Network, noisy: np.ndarray, sample_rate: int) -> np.ndarray:
    return analyse_with(network, noisy, sample_rate).speech(len(noisy))


def detect(network: Network, threshold: float, noisy: np.ndarray, sample_rate: int) -> np.ndarray:
    analysis = analyse_with(network, noisy, sample_rate)
    return analysis.stft.to_samples(analysis.presence > threshold, len(noisy))


def sentences_at(corpus: Corpus, sample_rate: int) -> list[Sentence]:
    return [item for group in sentence_grid(corpus, sample_rate, repeats=2).values() for item in group]


def print_denoisers(corpus: Corpus, denoisers: dict[str, Processor]) -> None:
    groups = [sentences_at(corpus, rate) for rate in (8000, 16000)]
    noises = [noise[: 25 * 16000].astype(np.float64) for noise in corpus.noises.values()]
    print("Denoiser | SI-SDR, PESQ, STOI at 8 kHz | the same at 16 kHz | noise alone, dB")
    for name, denoiser in denoisers.items():
        means = ["{:.1f} {:.2f} {:.3f}".format(*quality(group, denoiser).mean(axis=0)) for group in groups]
        left = np.mean([10 * np.log10(energy(denoiser(noise, 16000)) / energy(noise)) for noise in noises])
        print(name, *means, f"{left:.0f}", sep=" | ", flush=True)


def print_detectors(corpus: Corpus, detectors: dict[str, Processor]) -> None:
    sentences = sentences_at(corpus, NARROW_BAND)
    ideal_gain = nmf_gain_db(sentences, [item.active for item in sentences])
    print(f"Detector | missed | false alarms | mean | share of NMF's {ideal_gain:.1f} dB with the ideal one")
    for name, detector in detectors.items():
        decisions = [detector(item.noisy, item.sample_rate) for item in sentences]
        missed, false = detection_errors(sentences, decisions)
        rates = [f"{rate:.3f}" for rate in (missed, false, (missed + false) / 2)]
        print(name, *rates, f"{nmf_gain_db(sentences, decisions) / ideal_gain:.0%}", sep=" | ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    seen, unseen = training_corpus(hold_out=True), held_out_corpus()
    networks = {name: as_network(fit(name, seen, options.steps, options.seed)) for name in DESIGNS}

    denoisers: dict[str, Processor] = {"unprocessed": lambda noisy, _: noisy, "rnnoise": rnnoise}
    detectors: dict[str, Processor] = {"silero": silero}
    for name, network in networks.items():
        denoisers[name] = partial(denoise, network)
        for threshold in THRESHOLDS if name == SHIPPED_DESIGN else (0.5,):
            detectors[f"{name} at {threshold}"] = partial(detect, network, threshold)
    print_denoisers(unseen, denoisers)
    print_detectors(unseen, detectors)


if __name__ == "__main__":
    main()
