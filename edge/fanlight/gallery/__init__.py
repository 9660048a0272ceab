"""The enrolled people, and finding a face among them."""
