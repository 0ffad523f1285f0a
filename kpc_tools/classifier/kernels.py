"""What the compiled kernels share: how they are compiled, and the threads they run on."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from kpc_tools.classifier.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

# Kernels allocate nothing, so they can go without reference counting, which is slow to compile.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}

# In a kernel, a bare 0 has a type of its own, and each helper it reaches is compiled once more.
integer = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and checks no bounds."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither the package's folder nor the user's cache is writable.
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options)(function))


def _prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache. An index out of bounds is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        word = ir.IntType(32)
        prototype = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], prototype)
        builder.call(function, [address, word(0), word(3), word(1)])

    return numba.void(array, index), generate


prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))


_worker = threading.local()


def thread_count() -> int:
    """The cores this process may use, unless NUMBA_NUM_THREADS asks for another number.

    Within a `sharing_pool`, it is that thread's share of them.
    """
    cores = vars(numba.config)["NUMBA_DEFAULT_NUM_THREADS"]
    return int(getattr(_worker, "cores", 0) or os.environ.get("NUMBA_NUM_THREADS") or cores)


def sharing_pool(threads: int) -> ThreadPoolExecutor:
    """Threads that divide the cores between them, should they start threads of their own."""
    share = (_worker, "cores", thread_count() // threads)
    return ThreadPoolExecutor(threads, initializer=setattr, initargs=share)


def map_on_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply a function on all cores. No thread outlives the call, so forking stays safe."""
    threads = min(thread_count(), len(items))
    if threads <= 1:
        return [function(item) for item in items]
    with sharing_pool(threads) as pool:
        return list(pool.map(function, items))
