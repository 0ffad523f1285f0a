import pytest

from kpc_tools.edit.apply import apply
from kpc_tools.edit.fixes import fix
from kpc_tools.storage.repository import Repository

ROWS = "goldenset/rows.csv"


def fixed(project):
    """What was fixed. A second run must find nothing to do."""
    sentences = []
    apply(Repository(project.root), lambda plan: sentences.extend(fix(plan)))
    assert not apply(Repository(project.root), fix).files
    return sentences


def rows_for(**counts):
    return [(f"{key}{n}", f"{key} {n}", key) for key in counts for n in range(counts[key])]


@pytest.mark.parametrize(
    ("more", "verb", "other"),
    [
        ([], "Added", "p-other"),
        (["id: o, name: Other, parent: p, status: planned"], "Activated", "o"),
    ],
)
def test_a_missing_other(project, more, verb, other):
    family = ["id: a, name: A, parent: p", "id: x, name: X, parent: p, status: planned"]
    project.tree("id: p, name: P", *family, *more, "id: lost, name: L, parent: gone")
    assert fixed(project) == [f"{verb} the 'other' that planned siblings need: '{other}'."]
    assert project.head().tree.live_other("p").id == other


def test_an_other_that_would_cost_the_parent_its_rows_stays_planned(project):
    other = "id: o, name: Other, parent: p, status: planned"
    project.tree("id: p, name: P", "id: a, name: A, parent: p", other).rows(rows_for(p=10, o=10))
    assert fixed(project.commit()) == []


@pytest.mark.parametrize(
    ("entry", "name", "role"),
    [
        ("name: ' Green   tea'", "Green tea", "regular"),
        ("name: Мoлоко", "Молоко", "regular"),
        ("name: Прoчее", "Прочее", "regular"),
        ("name: 'Tea  (other)'", "Tea (other)", "other"),
        ("name: Cыр", "Cыр", "regular"),
        ("name: 'A  b', ignore: {untidy-name: as printed}", "A  b", "regular"),
    ],
)
def test_tidying_names(project, entry, name, role):
    fixed(project.tree(f"id: a, {entry}", "id: b, name: Сыр"))
    category = project.head().tree["a"]
    assert (category.name, category.role) == (name, role)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("1,x,a,,\n2,y,a,,\n1,x,a,,\n", "1,x,a,,\n2,y,a,,\n"),
        ("1,x,a,model,\n1,x,a,,\n", "1,x,a,,\n"),
        ("1,x,a,,\n1,x,a,,north\n", "1,x,a,,north\n"),
        ("1,x,a,,south\n1,x,a,,north\n", "1,x,a,,south\n1,x,a,,north\n"),
        ("1,x,a,,\n1,x,b,,\n", "1,x,a,,\n1,x,b,,\n"),
        ("1,x,a,,\n1,x,old,,\n", "1,x,a,,\n"),
        ("1,x,old,model,\n2,y,older,,\nragged\n", "1,x,a,model,\n2,y,a,,\nragged\n"),
        ("1,x,torn,,\n", "1,x,torn,,\n"),
    ],
)
def test_fixing_rows(project, before, after):
    project.tree(
        "id: a, name: A",
        "id: b, name: B",
        "id: old, name: Old, status: archived, replaced_by: a",
        "id: older, name: Older, status: deleted, replaced_by: old",
        "id: torn, name: Torn, status: archived, replaced_by: [a, b]",
    )
    header = "id,text,category,source,shop\n"
    assert bool(fixed(project.write(ROWS, header + before))) == (before != after)
    assert project.read(ROWS) == header + after


def test_rows_are_not_moved_to_where_they_would_be_set_aside(project):
    project.tree(
        "id: p, name: P",
        "id: a, name: A, parent: p",
        "id: x, name: X, status: archived, replaced_by: p",
        "id: z, name: Z, status: archived, replaced_by: a",
    )
    project.rows(rows_for(a=10, x=10, z=3))
    assert fixed(project) == ["Moved 3 rows of 'z' to where 'replaced_by' leads."]


def test_an_unreadable_file_does_not_stop_other_fixes(project):
    project.tree("id: a, name: 'A  b'").write("taxonomy/broken.yaml", "categories: [")
    assert fixed(project) == ["Tidied 1 name: 'a'."]
