"""Keeping one report comment on a GitHub pull request or a GitLab merge request."""
