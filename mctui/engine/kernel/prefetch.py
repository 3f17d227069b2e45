"""A CPU prefetch instruction for Numba."""

from typing import Any


def prefetch(array: Any, index: Any) -> None:
    """Begin to load an element into the cache. It changes nothing, so any index is safe."""


def teach_numba() -> None:
    from llvmlite import ir
    from numba.core import cgutils, types
    from numba.extending import lower_builtin, type_callable

    @type_callable(prefetch)
    def typed(_: Any) -> Any:
        return lambda array, index: types.none

    @lower_builtin(prefetch, types.Array, types.Integer)
    def lowered(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        index = context.cast(builder, arguments[1], signature.args[1], types.intp)
        address = builder.bitcast(builder.gep(array.data, [index]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep near, data
        return context.get_dummy_value()
