"""Convert the weights in weights/ to the TFLite files that ship, and record what PyTorch computes with them.

The tests compare the shipped files with that record, so that they need no PyTorch.
"""

from pathlib import Path

import cv2
import numpy as np
import torch

from fanlight.core.images import from_jpeg
from fanlight.core.models import FOLDER
from fanlight.demo import cast
from fanlight.expression import framing
from fanlight.features.fusion import FACE
from fanlight.harvest.align import align
from fanlight.harvest.detector import tone
from fanlight.harvest.refiner import CROP_SIDE, standardise
from training.loop import as_batch, load_weights
from training.networks import Detector, Embedder, Expression, Refiner
from training.tflite import convert

WEIGHTS = Path(__file__).parent / "weights"
RECORD = Path(__file__).parents[2] / "tests/models/pytorch.npz"


def main() -> None:
    face = from_jpeg((cast.FOLDER / "green.jpg").read_bytes())
    grey = cv2.cvtColor(face, cv2.COLOR_BGR2GRAY)
    # The detector's picture is not the shape that it is converted at, so that reshaping is tested too.
    trials: dict[str, tuple[torch.nn.Module, int, np.ndarray]] = {
        "detector": (Detector(), 64, tone(cv2.resize(cast.id_photo("green"), (64, 96), interpolation=cv2.INTER_AREA))),
        "refiner": (Refiner(), CROP_SIDE, standardise(cv2.resize(face, (CROP_SIDE, CROP_SIDE)))),
        "embedder": (Embedder(), 96, align(face, cast.FACE_POINTS)[FACE][..., ::-1]),
        "expression": (Expression(), framing.SIDE, framing.network_input(framing.framed(grey, cast.FACE_POINTS))),
    }
    record = {}
    for name, (network, side, picture) in trials.items():
        load_weights(network, WEIGHTS / f"{name}.npz")
        (FOLDER / f"{name}.tflite").write_bytes(convert(network, side, picture.shape[2]))
        with torch.no_grad():
            record[f"{name}_output"] = network(as_batch([picture]).float())[0].movedim(0, -1).numpy()
        record[f"{name}_input"] = picture
    np.savez_compressed(RECORD, allow_pickle=False, **record)


if __name__ == "__main__":
    main()
