"""The pages and the API of a door and of a hub."""
