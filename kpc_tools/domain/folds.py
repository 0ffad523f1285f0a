"""How the golden set is divided for cross-validation."""

FOLD_COUNT = 10
