"""Each module here defines `command`, which `kpc` offers under the module's name."""
