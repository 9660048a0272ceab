"""Which of seven expressions a face shows, also when part of it is covered."""
