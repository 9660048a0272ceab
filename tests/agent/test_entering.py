"""Who came through the door and who was only seen, on the staged doorway."""

import pytest

from fanlight.demo.stage import Walk
from support import passages

LOOKS_IN = Walk("amber", 0.3, 1.5, heights=(34, 95), stay=1.2)
SCENES = {
    "walks in": ([Walk("amber", 0.3, 2.5)], True),
    "waits, then walks in": ([Walk("amber", 0.3, 2.5, pause=1.5)], True),
    "stops by the camera, then steps past it": (
        [Walk("amber", 0.3, 1.5, stay=1), Walk("amber", 2.8, 1, (520, 850), heights=(150, 150))],
        True,
    ),
    "passes by": ([Walk("amber", 0.3, 3, (-30, 830), heights=(80, 80))], False),
    "passes by at a slant": ([Walk("amber", 0.3, 3, (830, -30), heights=(72, 86))], False),
    "looks in and turns away": ([LOOKS_IN], False),
    "looks in and backs out": ([LOOKS_IN, Walk("amber", 3, 1.2, (520, 470), heights=(95, 34))], False),
    "works in the background": (
        [Walk("amber", 0.3, 1.5, (300, 340), heights=(56, 64)), Walk("amber", 1.8, 2, (340, 280), heights=(64, 58))],
        False,
    ),
}


@pytest.mark.parametrize("scene", SCENES)
def test_only_someone_who_comes_through_has_entered(data, scene):
    walks, entered = SCENES[scene]
    assert [(each.person, each.entered) for each in passages(data, walks, 4.5)] == [("amber", entered)]


def test_a_walk_that_is_hidden_for_a_while_is_judged_whole(data):
    walks = [Walk("amber", 0.3, 1.5, heights=(40, 100)), Walk("amber", 4.6, 0.7, (640, 800), heights=(110, 115))]
    assert [(each.person, each.entered) for each in passages(data, walks, 5.5)] == [("amber", True)]


ACROSS, DOWN = ((0, 0.45), (1, 0.45)), ((0.5, 1), (0.5, 0))
SIDEWAYS = Walk("amber", 0.3, 2, (250, 600), heights=(90, 90))
LINES = {
    "crosses it": (ACROSS, Walk("amber", 0.3, 2, stay=1), True),
    "stops short of it": (ACROSS, Walk("amber", 0.3, 2, heights=(34, 90)), False),
    "crosses it sideways": (DOWN, SIDEWAYS, True),
    "crosses it outwards": (DOWN[::-1], SIDEWAYS, False),
    "is first seen inside, coming nearer": (ACROSS, Walk("amber", 0.3, 1.5, heights=(110, 170)), True),
    "stays inside": (ACROSS, Walk("amber", 0.3, 2, (400, 500), heights=(130, 130)), False),
}


@pytest.mark.parametrize("scene", LINES)
def test_a_line_says_where_the_inside_begins(data, scene):
    line, walk, entered = LINES[scene]
    assert [(each.person, each.entered) for each in passages(data, [walk], 3.5, entry_line=line)] == [
        ("amber", entered)
    ]
