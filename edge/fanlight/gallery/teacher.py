"""Faces as the embedder's teacher describes them. It is slower, so it is loaded and run only when it is asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import cv2
import numpy as np

from fanlight.core import models
from fanlight.features.embedder import embed_with_teacher
from fanlight.features.fusion import unit
from fanlight.features.masks import with_mask
from fanlight.harvest.light import brightened

NEAREST = 16  # of the prototypes
RESEMBLANCE_WEIGHT = 0.4
Part = Literal["plain", "mirrored", "masked"]


@dataclass(frozen=True, eq=False)
class View:
    """An aligned face that the teacher may be asked about, at most once."""

    crop: np.ndarray

    @cached_property
    def vector(self) -> np.ndarray:
        return embed_with_teacher(models.network("teacher"), brightened(self.crop))


def blend_views(views: Sequence[View]) -> np.ndarray:
    return unit(np.sum([view.vector for view in views], axis=0))


def template_part(crops: Sequence[np.ndarray], part: Part) -> np.ndarray:
    """The sum of the vectors of a person's photos, plain or in a drawn mask, or the first one's mirror image."""
    if part == "mirrored":
        return View(cv2.flip(crops[0], 1)).vector
    return np.sum([View(with_mask(crop) if part == "masked" else crop).vector for crop in crops], axis=0)


def template(part_of: Callable[[Part], np.ndarray], masked: bool, thorough: bool = True) -> np.ndarray:
    """One vector for a person. Only a `thorough` one takes the time for the mirror image."""
    bare = unit(part_of("plain") + part_of("mirrored") if thorough else part_of("plain"))
    return unit(bare + unit(part_of("masked"))) if masked else bare


def resemblance(vectors: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """Each vector's mean score with the nearest prototypes: high for a sort of face that is hard to tell apart."""
    return np.partition(vectors @ prototypes.T, -NEAREST)[..., -NEAREST:].mean(-1)


@dataclass(frozen=True, eq=False)
class Description:
    """A face or a person, and by how much the score that they need lies above the usual."""

    vector: np.ndarray
    allowance: float

    @classmethod
    def of(cls, vector: np.ndarray, variant: int) -> Self:
        fitted = models.arrays("second-opinion")
        excess = resemblance(vector, fitted["prototypes"][variant]) - fitted["usual_resemblance"][variant]
        return cls(vector, RESEMBLANCE_WEIGHT * float(excess))
