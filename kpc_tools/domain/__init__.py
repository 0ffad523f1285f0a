"""The tree, the label map and the settings, with no I/O."""
