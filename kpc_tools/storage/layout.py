"""Which file of a repository is what. Paths are relative to the root, with forward slashes."""

SETTINGS_FILE = "kpc.yaml"
TAXONOMY_FOLDER = "taxonomy"
GOLDEN_FOLDER = "goldenset"
STATE_FOLDER = ".kpc"
WATCHED = (SETTINGS_FILE, TAXONOMY_FOLDER, GOLDEN_FOLDER)

_NOTES_AND_BACKUPS = (".md", ".rst", "~", ".bak", ".orig", ".swp", "/thumbs.db", "/desktop.ini")


def _is_in(folder: str, path: str) -> bool:
    """Hidden files and the lock files of spreadsheets are nobody's data."""
    return path.startswith(f"{folder}/") and "/." not in path and "/~$" not in path


def is_tree_file(path: str) -> bool:
    return _is_in(TAXONOMY_FOLDER, path) and path.lower().endswith((".yaml", ".yml"))


def is_golden_file(path: str) -> bool:
    """Any data file in the golden set's folder, whether or not kpc can read it."""
    name = path.rpartition("/")[2].lower()
    is_note = name.partition(".")[0] in ("readme", "license", "licence", "notice")
    return _is_in(GOLDEN_FOLDER, path) and (
        is_row_file(path) or not (is_note or path.lower().endswith(_NOTES_AND_BACKUPS))
    )


def is_row_file(path: str) -> bool:
    return _is_in(GOLDEN_FOLDER, path) and path.lower().endswith((".csv", ".tsv"))


def is_read(path: str) -> bool:
    return path == SETTINGS_FILE or is_tree_file(path) or is_golden_file(path)
