"""Figures and tests, as pure functions of predictions."""
