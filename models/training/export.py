"""Convert trained weights to the TFLite file that ships, and check that it computes the same."""

import argparse
from pathlib import Path

import numpy as np
import torch

from fanlight.core.network import Network
from training.loop import as_batch, load_weights
from training.networks import Detector, Embedder, Refiner
from training.tflite import convert

SHIPPED = Path(__file__).parents[1] / "fanlight_models"
# The class, the side of its input and the range of its pixels.
NETWORKS = {
    "detector": (Detector, 64, (-2, 1.6)),
    "refiner": (Refiner, 64, (-2, 2)),
    "embedder": (Embedder, 96, (0, 255)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("weights", type=Path)
    options = parser.parse_args()
    build, side, levels = NETWORKS[options.network]
    network = load_weights(build(), options.weights)
    converted = convert(network, side)
    picture = np.random.default_rng(0).uniform(*levels, (side, side, 3)).astype(np.float32)
    with torch.no_grad():
        expected = network(as_batch([picture]))[0].movedim(0, -1).numpy()
    np.testing.assert_allclose(Network(converted)(picture), expected, atol=0.02 * np.abs(expected).max())
    (SHIPPED / f"{options.network}.tflite").write_bytes(converted)


if __name__ == "__main__":
    main()
