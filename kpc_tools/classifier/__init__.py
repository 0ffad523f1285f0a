"""Text classifiers: training, prediction and saved models."""
