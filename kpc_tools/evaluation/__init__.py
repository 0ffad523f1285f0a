"""Training and measuring the model of one revision."""
