"""Fitting a speech model, as a worker does it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from repro.experiment.outcome import Outcome, described
from repro.methods.gmm.speech_model import fit_speech_model


@dataclass(frozen=True)
class Fit:
    id: int
    utterances: list[np.ndarray]
    sample_rate: int
    parameters: dict[str, Any]
    timeout: float = 3600.0

    @property
    def ids(self) -> list[int]:
        return [self.id]

    def prepare(self) -> None:
        """Unpickling has already imported all that a fit needs."""

    def steps(self) -> Iterator[Outcome]:
        try:
            model = fit_speech_model(self.utterances, self.sample_rate, **self.parameters)
        except Exception as error:
            yield Outcome(self.id, described(error))
        else:
            yield Outcome(self.id, payload=model.to_bytes())

    def after_loss(self, done: int, step: str, reason: str) -> tuple[list[Outcome], None]:
        return [Outcome(self.id, reason)], None
