"""Compiled kernels on disk.

numba's own files go stale when a helper in another module changes, crash when they are damaged,
and fail the command when the disk is full. These are keyed by all the classifier's source, and a
fault in them only costs a compilation.
"""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from kpc_tools.storage.cache import cache_key, code_version, read_checked, write_checked


class _KernelFiles:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder = folder
        self._name = name

    def load(self, key: object) -> Any:
        content = read_checked(self._path(key))
        return content and pickle.loads(content)

    def save(self, key: object, compiled: object) -> None:
        write_checked(self._path(key), dumps(compiled))

    def _path(self, key: object) -> Path:
        software = code_version("classifier"), numba.__version__, sys.version
        return self._folder / f"{cache_key(self._name, software, repr(key))}.nbc"


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Raises RuntimeError where numba finds no folder that it may write to."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _KernelFiles(Path(self.cache_path), function.__name__)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)
