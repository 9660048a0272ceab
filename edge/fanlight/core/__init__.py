"""Settings, errors, shared values, photos and models."""
