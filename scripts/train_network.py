"""Train the network on the tuning data in $REPRO_DATA, and write repro/network/weights.npz."""

import argparse
from pathlib import Path

from training.corpus import training_corpus
from training.fit import fit
from training.model import SHIPPED_DESIGN, save_weights

from repro.network.inference import WEIGHTS

STEPS = 4000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    if not options.out.parent.is_dir():
        parser.error(f"{options.out.parent} is not a folder")
    save_weights(
        fit(SHIPPED_DESIGN, training_corpus(hold_out=False), options.steps, options.seed), options.out
    )


if __name__ == "__main__":
    main()
