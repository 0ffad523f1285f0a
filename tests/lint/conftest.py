import pytest


@pytest.fixture
def found(project):
    """Lints the project and returns each finding's (rule, category), or one rule's categories."""

    def run(*options, rule=None):
        findings = project.json("lint", *options, status=None)["findings"]
        if rule:
            return [finding["category"] for finding in findings if finding["rule"] == rule]
        return [(finding["rule"], finding["category"]) for finding in findings]

    return run
