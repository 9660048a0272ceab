"""From scores to probabilities."""

import numpy as np

PULL = 0.5  # towards 0, so that scores which never err still give finite slopes


def softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max(-1, keepdims=True), dtype=np.float64)
    return raised / raised.sum(-1, keepdims=True)


def fit_softmax(scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For faces x sources x labels of scores, the likeliest weight of each source and bias of each label."""
    faces, sources, classes = scores.shape
    centred = scores - scores.mean(2, keepdims=True)
    scale = centred.std((0, 2)) + 1e-6
    terms = np.concatenate([centred / scale[:, None], np.tile(np.eye(classes), (faces, 1, 1))], axis=1)
    shown, values = terms[np.arange(faces), :, labels].sum(0), np.zeros(sources + classes)
    for _ in range(25):  # Newton's method, with short steps
        chances = softmax(values @ terms)
        expected = np.einsum("ftl,fl->ft", terms, chances)
        curvature = np.tensordot(terms * chances[:, None], terms, ((0, 2), (0, 2))) - expected.T @ expected
        step = np.linalg.solve(curvature + PULL * np.eye(len(values)), shown - expected.sum(0) - PULL * values)
        values += step / max(np.abs(step).max(), 1)
    # Scores that happened to mislead on the held-out faces are not turned upside down.
    return np.maximum(values[:sources], 0) / scale, values[sources:]
