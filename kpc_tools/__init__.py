"""Taxonomy as code."""
