"""Getting taxonomies and rows in and out."""
