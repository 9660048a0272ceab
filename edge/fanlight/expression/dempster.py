"""Dempster-Shafer evidence, where mass lies on single labels or on ignorance: the set of them all."""

import numpy as np


def combine(probabilities: np.ndarray, trust: np.ndarray) -> tuple[np.ndarray, float]:
    """The mass of each label, and of ignorance, from sources x labels of probabilities.

    Each source is discounted: it keeps the share `trust` of its mass, and the rest becomes ignorance.
    """
    trust = np.clip(np.asarray(trust, float), 0, 1)[:, None]
    ignorance = float(np.prod(1 - trust))
    # A label wins the mass of every choice in which each source names it or is ignorant, but not all are ignorant.
    masses = np.maximum(np.prod(trust * probabilities + (1 - trust), axis=0) - ignorance, 0)
    if (agreed := float(masses.sum()) + ignorance) == 0:  # sources that are certain contradict each other
        return masses, 1.0
    return masses / agreed, ignorance / agreed


def pignistic(masses: np.ndarray, ignorance: float) -> np.ndarray:
    """Probabilities to bet on: ignorance is shared out evenly."""
    return masses + ignorance / len(masses)
