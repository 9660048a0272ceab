"""Recipes for the shipped models. Not installed: run them from `models/`, as the README here says."""
