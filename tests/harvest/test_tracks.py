import numpy as np

from fanlight.core.values import Box
from fanlight.harvest.tracks import KEEP_SECONDS, Sighting, Tracker


def follow(paths, seconds):
    """Each person's tracks. A path gives a column for a time, or None while hidden; everyone looks unlike the rest."""
    tracker, tracks = Tracker(), [set() for _ in paths]
    for frame in range(round(seconds * 10)):
        time = frame / 10
        seen = {person: column for person, path in enumerate(paths) if (column := path(time)) is not None}
        sightings = [
            Sighting(
                frame,
                time,
                Box.around(column, 200, 40, 50),
                np.eye(len(paths))[person],
                0.5,
                30,
                1,
                False,
                1,
                lambda look: look,
            )
            for person, column in seen.items()
        ]
        for person, track in zip(seen, tracker.update(sightings, time), strict=True):
            tracks[person].add(track)
    return tracks


def test_people_who_cross_keep_their_tracks():
    first, second = follow([lambda t: 100 + 150 * t, lambda t: None if 0.85 < t < 1.15 else 400 - 150 * t], 2)
    assert (len(first), len(second), len(first | second)) == (1, 1, 2)


def test_people_who_meet_and_turn_back_are_told_apart_by_their_looks():
    first, second = follow([lambda t: 248 - 150 * abs(t - 1), lambda t: 252 + 150 * abs(t - 1)], 2)
    assert (len(first), len(second), len(first | second)) == (1, 1, 2)


def test_a_hidden_face_is_picked_up_again_but_not_for_ever():
    for hidden, count in ((1.5, 1), (KEEP_SECONDS + 0.5, 2)):
        (tracks,) = follow([lambda t, hidden=hidden: None if 1 < t < 1 + hidden else 100 + 20 * t], 5)
        assert len(tracks) == count


def test_someone_else_in_the_same_place_gets_a_track_of_their_own():
    first, second = follow([lambda t: 100 if t < 1 else None, lambda t: 100 if t > 1.5 else None], 3)
    assert first.isdisjoint(second)
