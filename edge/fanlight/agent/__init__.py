"""The door: frames in, passages out."""
