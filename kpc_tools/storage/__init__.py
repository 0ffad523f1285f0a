"""Reading a repository from the working tree, the index or a revision."""
