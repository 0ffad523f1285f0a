"""Active learning: choosing rows for people to label, and taking their answers."""
