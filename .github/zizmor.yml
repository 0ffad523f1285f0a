rules:
  unpinned-uses:
    config:
      policies:
        # GitHub's own actions follow their major version's tag. Any other needs a commit hash.
        "actions/*": ref-pin
        "*": hash-pin
