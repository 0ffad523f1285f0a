import pytest


def entries(text):
    """`a; b parent: a` is short for two entries that are named after their ids."""
    for entry in text.split(";"):
        key, _, fields = entry.strip().partition(" ")
        name = "" if "name:" in fields else f", name: {key.upper()}"
        yield f"id: {key}{name}, {fields}"


@pytest.mark.parametrize(
    ("rule", "tree", "flagged"),
    [
        ("duplicate-id", "a; b; a name: Again", ["a"]),
        ("duplicate-id", "0110; 110; 1.1; 1.10", []),
        ("duplicate-name", "a name: Milk; b name: 'milk '", ["b"]),
        ("duplicate-name", "a name: Milk; b name: Milk, status: deleted", []),
        ("duplicate-name", "a name: Milk; b name: Milk, parent: a", []),
        ("orphaned-child", "a parent: gone", ["a"]),
        ("orphaned-child", "a parent: gone, status: deleted", ["a"]),
        ("orphaned-child", "p status: deleted; a parent: p", ["a"]),
        ("orphaned-child", "p status: deleted; a parent: p, status: planned", ["a"]),
        ("orphaned-child", "p status: deleted; a parent: p, status: deleted", []),
        ("orphaned-child", "p status: archived; a parent: p", []),
        ("orphaned-child", "a parent: ''", []),
        ("cycle", "a parent: a", ["a"]),
        ("cycle", "top; c parent: b; b parent: a; a parent: c; d parent: a", ["a"]),
        ("missing-other", "a; x status: planned", ["x"]),
        ("missing-other", "a status: archived; x status: planned", ["x"]),
        ("missing-other", "a; x status: planned; o role: other, status: planned", ["x", "o"]),
        ("missing-other", "a; x status: planned; o role: other, status: deleted", ["x"]),
        ("missing-other", "a; x status: planned; o role: other", []),
        ("missing-other", "a; x status: planned; o role: other, status: archived", []),
        ("missing-other", "a status: deleted; x status: planned", []),
        ("missing-other", "d role: dump; x status: planned", []),
        ("missing-other", "p; x parent: p, status: planned; y parent: p, status: planned", []),
        ("multiple-others", "a role: other; b name: Прочее", ["b"]),
        ("multiple-others", "a role: other; b role: other, status: deleted", []),
        ("multiple-others", "a role: other; b name: Other, role: regular", []),
        ("special-has-children", "o role: other; a parent: o", ["o"]),
        ("special-has-children", "d name: Junk (dump); a parent: d", ["d"]),
        ("special-has-children", "o role: other; a parent: o, status: deleted", []),
        ("bad-successor", "a status: archived, replaced_by: gone", ["a"]),
        ("bad-successor", "a status: archived, replaced_by: [b, gone]; b", ["a"]),
        ("bad-successor", "a status: archived, replaced_by: a", ["a"]),
        (
            "bad-successor",
            "a status: archived, replaced_by: b; b status: deleted, replaced_by: a",
            ["a", "b"],
        ),
        ("bad-successor", "a status: archived, replaced_by: b; b status: deleted", ["a"]),
        ("bad-successor", "a replaced_by: b; b", ["a"]),
        ("bad-successor", "a status: planned, replaced_by: b; b", ["a"]),
        (
            "bad-successor",
            "a status: deleted, replaced_by: b; b status: deleted, replaced_by: c; c",
            [],
        ),
        ("archived-parent", "p status: archived; a parent: p", ["a"]),
        ("archived-parent", "p status: archived; a parent: p, status: planned", ["a"]),
        ("archived-parent", "p status: archived; a parent: p, status: archived", []),
        ("active-under-planned", "p status: planned; a parent: p", ["a"]),
        ("active-under-planned", "p status: planned; a parent: p, status: planned", []),
        ("parent-without-other", "p; a parent: p", ["p"]),
        (
            "parent-without-other",
            "p; a parent: p; o parent: p, role: other, status: deleted",
            ["p"],
        ),
        ("parent-without-other", "p; a parent: p; o parent: p, role: other, status: planned", []),
        ("parent-without-other", "p; a parent: p, status: deleted", []),
        ("possible-role", "a name: Other dairy; b name: Напитки прочие", ["a", "b"]),
        ("possible-role", "a name: Dump trucks, role: regular", []),
        ("possible-role", "a name: Dairy (other); b name: Dumplings; c name: Mother's Day", []),
        (
            "untidy-name",
            "a name: ' Milk'; b name: Oat  milk; c name: Soy\u00a0milk",
            ["a", "b", "c"],
        ),
        ("untidy-name", "a name: Мoлоко; b name: Сheese", ["a", "b"]),
        ("untidy-name", "a name: Молоко UHT; b name: USB-кабель; c name: Crème; d name: 牛奶", []),
        ("invalid-field", "a status: activ; b colour: red; c role: rest", ["a", "b", "c"]),
        ("invalid-field", "a status: PLANNED, role: Other", []),
        ("invalid-field", "a ignore: {rare-categry: Why}", ["a"]),
        ("invalid-field", "a ignore: {cycle: Why}", ["a"]),
        ("invalid-field", "a ignore: {rare-category: ''}", ["a"]),
        ("unused-ignore", "a ignore: {parent-without-other: Why}", ["a"]),
        ("unused-ignore", "a ignore: {parent-without-other: Why}; b parent: a", []),
        ("unused-ignore", "a ignore: {rare-category: Why}; b parent: b", []),
        ("unused-ignore", "a ignore: {revived-category: There is no base to tell}", []),
    ],
)
def test_rule(project, found, rule, tree, flagged):
    project.tree(*entries(tree))
    assert found(rule=rule) == flagged


@pytest.mark.parametrize(
    ("rule", "before", "after", "flagged"),
    [
        ("archive-before-delete", "a", "a status: deleted", ["a"]),
        ("archive-before-delete", "a status: archived", "a status: deleted", []),
        ("archive-before-delete", "a status: planned", "a status: deleted", []),
        ("archive-before-delete", "a", "a; b status: deleted", []),
        ("removed-category", "a; b", "a", ["b"]),
        ("removed-category", "a; b status: deleted", "a", ["b"]),
        ("removed-category", "a; b", "a; b name: [unclosed", []),
        ("revived-category", "a status: deleted", "a", ["a"]),
        ("revived-category", "a status: deleted", "a status: archived", ["a"]),
        ("revived-category", "a status: deleted", "a status: deletd", []),
        ("revived-category", "a status: archived", "a", []),
    ],
)
def test_history_rule(project, found, rule, before, after, flagged):
    project.tree(*entries(before)).commit().tree(*entries(after))
    assert found(rule=rule) == flagged
    assert found("--skip-history", rule=rule) == []


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("categories:\n  - id: a\n    name: A: B\n", 3, "invalid YAML"),
        ("categories:\n  - id: a\n    name: A\n    name: B\n", 4, "'name' is repeated"),
        ("categories:\n<<<<<<< HEAD\n=======\n>>>>>>> topic\n", 2, "conflict markers"),
    ],
)
def test_invalid_yaml_hides_nothing_else_and_invents_nothing(project, content, line, words):
    project.write("taxonomy/broken.yaml", content).tree(*entries("b parent: a; c parent: c"))
    broken, cycle = project.json("lint", status=1)["findings"][:2]
    assert (broken["rule"], broken["line"], cycle["rule"]) == ("invalid-yaml", line, "cycle")
    assert words in broken["message"]


@pytest.mark.parametrize("second", ["id: a, name: B", "id: b, name: A"])
def test_duplicates_name_both_places(project, second):
    project.tree("id: a, name: A").write("taxonomy/z.yml", f"categories:\n\n  - {{{second}}}\n")
    [finding] = project.json("lint", status=1)["findings"]
    assert "taxonomy/tree.yaml:2" in finding["message"]
    assert "taxonomy/z.yml:3" in finding["message"]


@pytest.mark.parametrize(
    ("tree", "hint"),
    [
        ("a status: planed", "did you mean 'planned'?"),
        ("a parnet: b", "did you mean 'parent'?"),
        ("dairy; a parent: diary", "did you mean 'dairy'?"),
    ],
)
def test_typos_get_the_nearest_word(project, tree, hint):
    project.tree(*entries(tree))
    assert project.json("lint", status=1)["findings"][0]["hint"] == hint
