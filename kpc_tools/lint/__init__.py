"""The rules that a repository must keep."""
