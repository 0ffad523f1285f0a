import os
import subprocess
import sys

HASH_A_TEXT = """
import polars
from kpc_tools.classifier import keys
print(keys.text_keys(polars.Series(["kefir"]))[0], keys._hash_rows.stats.cache_hits.total())
"""


def test_a_kernel_is_compiled_once_and_again_if_its_file_is_damaged(tmp_path):
    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", HASH_A_TEXT], env=environment).split()

    key, hits = run()
    assert hits == b"0"
    assert run() == [key, b"1"]
    (file,) = tmp_path.rglob("*.nbc")
    file.write_bytes(file.read_bytes()[:-100])
    assert run() == [key, b"0"]
