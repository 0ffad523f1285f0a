import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpc_tools.domain.succession import Succession

ids = st.sampled_from("abcdefg")


@given(st.dictionaries(ids, st.lists(ids, min_size=1, max_size=3)))
def test_it_agrees_with_following_every_link(links):
    succession = Succession(links)
    for start in links:
        reached = set(links[start])
        for _ in links:
            reached |= {key for known in reached for key in links.get(known, ())}
        assert sorted(succession.ends(start)) == sorted(reached - links.keys())
        assert (start in succession.looping) == (start in reached)


def test_ends_keep_the_order_in_which_they_were_named():
    assert Succession({"a": ["z", "b", "x"], "b": ["y", "z"]}).ends("a") == ("z", "y", "x")


def test_a_chain_may_be_longer_than_the_call_stack():
    assert Succession({str(n): [str(n + 1)] for n in range(5000)}).ends("0") == ("5000",)


@pytest.mark.parametrize(
    ("top", "command", "refusal"),
    [
        ("nowhere", "lint", "deeper than the limit"),
        ("c1", "lint", "deeper than the limit"),
        ("c149", "diff", "is its own ancestor"),
        ("c149", "tree", "is its own ancestor"),
    ],
)
def test_the_limit_of_depth_holds_in_a_broken_tree(project, top, command, refusal):
    chain = (f"id: c{n}, name: C, parent: c{n - 1}" for n in range(1, 150))
    project.tree(f"id: c0, name: C, parent: {top}", *chain)
    assert refusal in project.kpc(command, status=2).stderr
