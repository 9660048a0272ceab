"""Loads the models that ship in `fanlight_models`."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

import fanlight_models
from fanlight.core.network import Network

FOLDER = Path(fanlight_models.__file__).parent


@cache
def network(name: str) -> Network:
    return Network((FOLDER / f"{name}.tflite").read_bytes())


@cache
def arrays(name: str) -> dict[str, np.ndarray]:
    with np.load(FOLDER / f"{name}.npz") as stored:
        return {key: value.astype(np.float32) for key, value in stored.items()}


def fingerprint(recipe: str, *files: str) -> str:
    """Changes when the recipe's name or any of the model files does."""
    digest = hashlib.sha256(recipe.encode())
    for file in files:
        digest.update((FOLDER / file).read_bytes())
    return digest.hexdigest()[:12]
