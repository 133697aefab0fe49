"""Machine code that takes the GIL and calls a function under `python`."""

from typing import Any

from numba.core import cgutils, pythonapi, types, typing

from ...core.declarations import Result, python_result
from .. import python_calls
from .failures import refusal
from .sorts import is_array, sort_of, worded

_PLAIN = ("bool", "int", "float", "none", "int tuple", "float tuple")


def signature_of(function: Any, args: Any, keywords: Any) -> Any:
    """Return the call's signature. Python itself matches the arguments with the parameters."""
    given = [types.unliteral(kind) for kind in (*args, *keywords.values())]
    for kind in given:
        sort = sort_of(kind)
        if not (sort in _PLAIN or is_array(sort)):
            raise refusal(
                f"{function.__name__} is under @mm.python and takes numbers and arrays, "
                f"not this {worded(sort)}"
            )
    return typing.signature(_type_of(python_result(function)), *given)


def _type_of(declared: Result | Any) -> Any:
    kind, detail = declared
    if kind == "tuple":
        return types.Tuple([_type_of(part) for part in detail])
    item = {"None": types.none, "bool": types.boolean}.get(kind) or getattr(types, kind)
    return types.Array(item, detail, "C") if detail else item


def emit_call(
    context: Any, builder: Any, name: str, keywords: tuple[str, ...], signature: Any, values: Any
) -> Any:
    api, constants = context.get_python_api(builder), context.get_env_manager(builder)
    has_arrays = any(is_array(sort_of(kind)) for kind in signature.args)
    bridge = python_calls.call_with_arrays if has_arrays else python_calls.call
    gil = api.gil_ensure()
    given = api.list_new(context.get_constant(types.intp, len(values)))
    for place, (kind, value) in enumerate(zip(signature.args, values, strict=True)):
        context.nrt.incref(builder, kind, value)
        boxed = api.from_native_value(kind, value, constants)
        api.list_setitem(given, context.get_constant(types.intp, place), boxed)
    bridge, *known = (
        constants.read_const(constants.add_const(x)) for x in (bridge, name, keywords)
    )
    returned = api.call_function_objargs(bridge, [*known, given])
    api.decref(given)
    _leave_if(cgutils.is_null(builder, returned), api, gil)
    result = api.to_native_value(signature.return_type, returned)
    api.decref(returned)
    # An integer may be too large.
    _leave_if(result.is_error, api, gil)
    api.gil_release(gil)
    return result.value


def _leave_if(failed: Any, api: pythonapi.PythonAPI, gil: Any) -> None:
    """Python's exception stays set, with its traceback, until the machine code has returned."""
    with cgutils.if_unlikely(api.builder, failed):
        api.gil_release(gil)
        api.context.call_conv.return_exc(api.builder)
