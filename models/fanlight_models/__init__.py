"""The weights that Fanlight ships. Each has a card beside it."""
