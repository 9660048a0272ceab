"""Fanlight names consenting people at a doorway."""
