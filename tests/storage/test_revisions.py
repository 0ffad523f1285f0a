import os
import subprocess

import pytest

from kpc_tools.domain.errors import KpcError
from kpc_tools.storage.repository import Repository
from tests.support import Project


def base_of(project, against=None):
    return Repository(project.root).base(against)


def clone(project, folder, *options):
    subprocess.run(["git", "clone", "-q", *options, project.root.as_uri(), folder], check=True)
    return Project(folder)


@pytest.fixture
def branched(shop):
    """On a branch one commit past its fork, with main one commit past it too."""
    shop.fork = shop.git("rev-parse", "HEAD")
    shop.replace("name: Tea", "name: Teas").commit()
    shop.git("switch", "-qc", "topic", shop.fork)
    return shop.replace("name: Milk", "name: Milks").commit()


def test_working_tree_index_and_revision_each_show_their_own_state(shop):
    shop.replace("name: Milk", "name: Staged").git("add", "-A")
    shop.replace("name: Staged", "name: Unstaged")
    shop.write("taxonomy/новый.yml", "categories: [{id: new, name: New}]")
    before = shop.git("status", "--porcelain")
    repository = Repository.find(shop.root / "taxonomy")
    states = [repository.head(), repository.staged(), repository.base().snapshot]
    assert [state.tree["milk"].name for state in states] == ["Unstaged", "Staged", "Milk"]
    assert ["new" in state.tree for state in states] == [True, False, False]
    assert {len(state.rows) for state in states} == {900}
    assert shop.git("status", "--porcelain") == before


def test_the_base_is_the_merge_base_with_the_default_branch(branched):
    assert base_of(branched).commit == branched.fork


def test_during_a_merge_the_other_sides_history_is_not_ours(branched):
    branched.git("merge", "--no-commit", "main")
    assert base_of(branched).commit == branched.git("rev-parse", "main")


def test_the_remotes_default_branch_wins_over_the_local_one(shop, tmp_path):
    copy = clone(shop, tmp_path / "copy").replace("name: Milk", "name: Milks").commit()
    assert base_of(copy).commit == shop.git("rev-parse", "HEAD")


def test_a_tag_cannot_stand_in_for_the_default_branch(branched):
    branched.git("tag", "main", "HEAD")
    assert base_of(branched).commit == branched.fork


@pytest.mark.parametrize("options", [[], ["--no-single-branch"]])
def test_a_shallow_clone_never_compares_head_with_itself(branched, tmp_path, options):
    branched.git("switch", "-q", "main")
    copy = clone(branched, tmp_path / "copy", "--depth=1", "--branch=topic", *options)
    with pytest.raises(KpcError, match=r"(?s)shallow clone lacks.*git fetch"):
        base_of(copy)


def test_first_runs(project):
    assert base_of(project).note == "there is no git repository"
    project.git("init", "-qb", "main")
    assert base_of(project).note == "there is no commit yet"
    assert "has no taxonomy" in base_of(project.commit()).note
    assert "is unreadable" in base_of(project.write("taxonomy/a.yaml", "[").commit()).note


@pytest.mark.parametrize("ref", ["mian", "--output=x"])
def test_an_unknown_ref_is_named(shop, ref):
    assert (
        f"no branch, tag or commit '{ref}'" in shop.kpc("diff", "--against", ref, status=2).stderr
    )


def test_a_taxonomy_below_gits_root(tmp_path):
    outer = Project(tmp_path)
    outer.git("init", "-qb", "main")
    inner = Project(tmp_path / "каталог").stock().commit().replace("name: Tea", "name: Teas")
    assert [change["kind"] for change in inner.json("diff")["changes"]] == ["renamed"]


def test_an_edit_that_keeps_size_and_time_is_still_seen(shop):
    file = shop.root / "goldenset/rows.csv"
    status = file.stat()
    assert shop.head().summary.rows_of("tea") == 150
    file.write_bytes(file.read_bytes().replace(b",tea\n", b",tee\n"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert shop.head().summary.rows_of("tea") == 0


def test_a_link_is_refused_rather_than_followed(shop, tmp_path):
    (tmp_path / "elsewhere.yaml").write_text("secret: word")
    (shop.root / "taxonomy/link.yaml").symlink_to(tmp_path / "elsewhere.yaml")
    assert "taxonomy/link.yaml: this is a symbolic link" in shop.kpc("lint", status=2).stderr
