"""Changing a repository: plans, the one way to apply them, and the edits built on both."""
