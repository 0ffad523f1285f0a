"""The Python API. Its names are imported from `kpc_tools` itself."""
