"""From frames to aligned, tracked faces."""
