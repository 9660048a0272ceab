"""Hides a change of picture size from the pipeline until the doorway is empty."""

from dataclasses import replace

import numpy as np

from fanlight.core.images import resized
from fanlight.core.values import Box, Passage


class SteadySize:
    """Keeps a walk in one piece when a stream changes its size: tracks and the background are in pixels."""

    def __init__(self) -> None:
        self._size = 0, 0  # that the pipeline works at
        self._changes: list[tuple[int, tuple[int, int]]] = []  # from which frame the source had which size

    def fit(self, image: np.ndarray, frame: int, is_busy: bool) -> np.ndarray:
        """The image at the size of those before it, while somebody is about."""
        size = image.shape[1], image.shape[0]
        if not is_busy or not self._changes:
            self._size, self._changes = size, [(frame, size)]
        elif size != self._changes[-1][1]:
            self._changes.append((frame, size))
        return image if size == self._size else resized(image, self._size)

    def in_source_pixels(self, passage: Passage) -> Passage:
        """The passage, with its box in the pixels that its frame really had."""
        size = next((size for first, size in reversed(self._changes) if first <= passage.frame), self._size)
        across, down, box = size[0] / self._size[0], size[1] / self._size[1], passage.box
        return replace(passage, box=Box(box.x * across, box.y * down, box.width * across, box.height * down))
