from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Utterance:
    name: str  # unique in its corpus, and the same wherever the corpus is kept
    path: Path
    speaker: str = ""  # empty when unknown
    transcript: str | None = None  # from a manifest; otherwise it is looked for beside the audio
