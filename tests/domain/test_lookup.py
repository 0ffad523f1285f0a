import pytest

from kpc_tools.domain.errors import KpcError
from kpc_tools.domain.lookup import CategoryFinder


@pytest.fixture
def finder(project):
    project.tree(
        "id: food, name: Food",
        "id: pets, name: Pets",
        "id: pet-food, name: Food, parent: pets",
        "id: cafe, name: Café, parent: food",
        "id: old-cafe, name: Café, parent: food, status: deleted",
    )
    return CategoryFinder(project.head().tree)


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("food", "food"),
        ("pets>FOOD", "pet-food"),
        (" cafe\u0301 ", "cafe"),
        ("old-cafe", "old-cafe"),
    ],
)
def test_finds_by_id_name_or_path(finder, typed, found):
    assert finder.find(typed).id == found


@pytest.mark.parametrize(
    ("typed", "message"),
    [("Food", "could mean food .*, pet-food"), ("pet-fod", "did you mean 'pet-food'")],
)
def test_says_what_was_meant(finder, typed, message):
    with pytest.raises(KpcError, match=message):
        finder.find(typed)
