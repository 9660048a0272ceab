"""From an aligned face to numbers."""
