import pytest

from kpc_tools.lint.engine import RULES
from kpc_tools.lint.reference import explain
from tests.support import CHECKOUT


@pytest.mark.parametrize("name", RULES)
def test_each_example_does_what_it_says(project, found, name):
    explanation = explain(name)
    assert explanation.why
    titles = ["In the base"] * RULES[name].reads_base + ["Before", "After"]
    assert list(explanation.examples) == titles
    for title, files in explanation.examples.items():
        for path, content in files.items():
            project.write(path, content)
        if title == "In the base":
            project.commit()
        else:
            assert bool(found("--all", rule=name)) == (title == "Before")
    project.kpc("lint", status=0)


@pytest.mark.parametrize("name", [name for name, rule in RULES.items() if rule.has_fix])
def test_fix_mends_the_examples_of_the_rules_that_promise_it(project, found, name):
    for path, content in explain(name).examples["Before"].items():
        project.write(path, content)
    assert found("--fix", rule=name) == []


def test_the_rules_page_is_current(project):
    page = project.kpc("rule", "--format", "markdown").stdout
    stored = (CHECKOUT / "docs/rules.md").read_text(encoding="utf-8")
    assert page == stored, "run: kpc rule --format markdown > docs/rules.md"


def test_rule_lists_and_explains(project):
    listing = project.kpc("rule").stdout
    assert all(name in listing for name in RULES)
    assert "{id: kefir, name: Kefir, parent: diary}" in project.kpc("rule", "orphaned-child").stdout
    assert project.json("rule", "bad-barcode")["rules"][0]["level"] == "off"
    assert "did you mean 'cycle'?" in project.kpc("rule", "cycles", status=2).stderr
