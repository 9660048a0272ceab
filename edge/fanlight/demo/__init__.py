"""A staged doorway, with a cast of people who do not exist."""
