"""Calls from the compiled kernel into Python.

A ctypes callback costs more than a whole step of a small environment, and it swallows exceptions. This is a
direct call through Python's C API, so the entry must hold the GIL. An exception passes up through the kernel.
"""

import ctypes
from typing import Any


def call_python(address: int, numbers: tuple[Any, ...]) -> tuple[int, float]:
    """Call the function whose `id` is given with whole numbers. It must return an int and a float."""
    function: Any = ctypes.cast(address, ctypes.py_object).value
    whole, real = function(*map(int, numbers))
    return whole, float(real)


def teach_numba() -> None:
    from numba.core import cgutils, types
    from numba.extending import lower_builtin, type_callable

    @type_callable(call_python)
    def typed(_: Any) -> Any:
        return lambda address, numbers: types.Tuple((types.int64, types.float64))

    @lower_builtin(call_python, types.Integer, types.BaseTuple)
    def lowered(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        numbers = [
            python.long_from_longlong(context.cast(builder, number, kind, types.int64))
            for number, kind in zip(
                cgutils.unpack_tuple(builder, arguments[1]), signature.args[1], strict=True
            )
        ]
        result = python.call_function_objargs(builder.inttoptr(arguments[0], python.pyobj), numbers)
        for number in numbers:
            python.decref(number)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            context.call_conv.return_exc(builder)
        whole = python.long_as_longlong(python.tuple_getitem(result, 0))
        real = python.float_as_double(python.tuple_getitem(result, 1))
        python.decref(result)
        return context.make_tuple(builder, signature.return_type, (whole, real))
