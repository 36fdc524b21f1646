"""Single instructions for kernels on bit sets. Importing this module imports numba."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[Any], int]:
    def typed(context: Any, word: Any) -> Any:
        return types.int64(types.uint64), lambda _, builder, __, values: emit(builder, values[0])

    compiled: Callable[[Any], int] = intrinsic(typed)
    return compiled


popcount = _instruction(lambda builder, word: builder.ctpop(word))
lowest_bit = _instruction(lambda builder, word: builder.cttz(word, cgutils.false_bit))
