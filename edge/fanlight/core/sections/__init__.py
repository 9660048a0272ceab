"""The tables of the settings file."""
