"""How numbers, terms and sentences are written. The sentences themselves are in templates/."""
