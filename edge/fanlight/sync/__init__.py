"""Hits up and the gallery down, over a network or on a stick; and hits out to other systems."""
