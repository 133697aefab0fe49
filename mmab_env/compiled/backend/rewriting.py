"""Rewrites a function's untyped IR, so that Numba can take what an ordinary method holds."""

import math
import operator
import random
from types import ModuleType
from typing import Any

import numpy as np
from numba.core import byteflow, interpreter, ir, ir_utils
from numba.core.analysis import compute_cfg_from_blocks, compute_use_defs
from numba.core.utils import PYVERSION

from ...core.declarations import Primitive
from ...core.identity import GENERATORS
from ...core.origins import package_of
from .. import kinds
from . import objects, substitutes
from .failures import refusal
from .types import Code, Helper, Instance, is_plain_function

_ABSENT = object()
_PLAIN = (bool, int, float, complex, str, bytes, tuple, np.ndarray, np.generic, type(None))
# Numba would answer from the compiled types, or in an order of its own.
_REFUSED = {
    **dict.fromkeys((getattr, hasattr, isinstance, type, hash, set), "compiled code cannot use {}"),
    np.argpartition: "{} orders ties in another way when compiled",
}
_GLOBAL_GENERATOR = (
    "it draws from a global random generator, which no seed controls and players could not "
    "share. Draw from self.shared_rng or self.private_rng"
)


class Rewriter:
    def __init__(self, state: Any, program: Any, checks: bool) -> None:
        self.ir, self.args, self.program, self.checks = state.func_ir, state.args, program, checks
        self.function = state.func_id.func
        self.body: list[Any] = []

    def resolve_names(self) -> None:
        """Look up all that is known before a run, and turn assignments into calls."""
        self._rewrite(self._resolve)

    def guard(self) -> None:
        """Add the checks that Python makes and Numba does not."""
        blocks = self.ir.blocks
        entry = blocks[min(blocks)]
        self.flags = {
            name: entry.scope.redefine(f"${name}_is_set", entry.loc)
            for name in sorted(_maybe_unbound(blocks))
        }
        self._rewrite(self._guard)
        unset = ir.Const(False, entry.loc)
        entry.body[:0] = [ir.Assign(unset, flag, entry.loc) for flag in self.flags.values()]
        self.ir._definitions = ir_utils.build_definitions(blocks)

    def _rewrite(self, rewrite: Any) -> None:
        self.ir._definitions = ir_utils.build_definitions(self.ir.blocks)
        for _, block in sorted(self.ir.blocks.items()):
            self.body, self.scope = [], block.scope
            for statement in block.body:
                self.loc = statement.loc
                rewritten = rewrite(statement)
                self.body.append(rewritten or statement)
            block.body = self.body
        # Numba learns of new intrinsics here.
        self.program.typing_context.refresh()
        self.ir._definitions = ir_utils.build_definitions(self.ir.blocks)

    def _resolve(self, statement: Any) -> Any:
        if isinstance(statement, ir.SetAttr):
            assign = objects.assignment(statement.attr)
            return self._assignment(self._call(assign, statement.target, statement.value))
        if not isinstance(statement, ir.Assign):
            return None
        node = statement.value
        operation = getattr(node, "op", None)
        if isinstance(node, ir.Global | ir.FreeVar) or operation == "getattr":
            statement.value = self._constant(node) or node
        elif operation == "call":
            statement.value = self._resolve_call(node) or node
        elif operation == "build_set":
            raise refusal("compiled code cannot use a set", self.loc)
        elif operation in ("binop", "inplace_binop") and node.fn in (operator.pow, operator.ipow):
            exponent = self._value(node.rhs)
            if type(exponent) is int and exponent < 0:
                node.rhs = self._variable(ir.Const(float(exponent), self.loc))
        return None

    def _constant(self, node: Any) -> Any:
        """Return what replaces a global name or an attribute, or None to leave it to Numba."""
        value = self._evaluate(node)
        if value is _ABSENT:
            return self._missing_value(node)
        owner = getattr(value, "__self__", value) if callable(value) else value
        if value is random or value is np.random or isinstance(owner, GENERATORS):
            raise refusal(_GLOBAL_GENERATOR, self.loc)
        name, checks = node.attr if isinstance(node, ir.Expr) else node.name, self.checks
        if callable(value) and getattr(value, "__hash__", None):
            if value in _REFUSED:
                raise refusal(_REFUSED[value].format(name), self.loc)
            checks &= not isinstance(value, Primitive)
            value = substitutes.of(value)
        if isinstance(value, substitutes.ByType) or (
            is_plain_function(value)
            and package_of(value.__module__ or "") not in ("numpy", "scipy")
        ):
            value = Helper(Code(self.program, value, checks))
        elif isinstance(node, ir.Expr) and _is_library(self._value(node.value)):
            return None if value is self._evaluate(node) else ir.Global(name, value, self.loc)
        elif type(value) is list and all(isinstance(x, int | float) for x in value) and value:
            value = tuple(np.array(value).tolist())
        elif value is super or not self._has_type(value):
            # Only its attributes can be used, and those are looked up here.
            return ir.Global(name, substitutes.Opaque(name, value), self.loc)
        return ir.Global(name, value, self.loc)

    def _missing_value(self, node: Any) -> Any:
        """An attribute that is always None becomes a constant, which drops dead branches."""
        source = ir_utils.guard(ir_utils.get_definition, self.ir, node.value)
        if isinstance(source, ir.Arg) and isinstance(owner := self.args[source.index], Instance):
            shape = owner.shape
            if shape.kinds.get(node.attr) == kinds.NONE and node.attr not in shape.found.assigned:
                shape.used.add(node.attr)
                return ir.Const(None, self.loc)
        return None

    def _resolve_call(self, node: Any) -> Any:
        called = self._value(node.func)
        if called is super:
            cells = dict(
                zip(
                    self.function.__code__.co_freevars, self.function.__closure__ or (), strict=True
                )
            )
            base = self._value(node.args[0]) if node.args else cells["__class__"].cell_contents
            target = node.args[1] if node.args else self.scope.get(self.ir.arg_names[0])
            return self._call(objects.looking_after(base), target)
        if called is float and len(node.args) == 1:
            if isinstance(text := self._value(node.args[0]), str):
                return ir.Const(float(text), self.loc)
            return self._call(Helper(Code(self.program, substitutes.to_float, False)), node.args[0])
        source = ir_utils.guard(ir_utils.get_definition, self.ir, node.func)
        method = getattr(source, "op", None) == "getattr" and source.attr
        if called is np.argsort or (called is _ABSENT and method == "argsort"):
            if self._value(dict(node.kws).get("kind")) not in ("stable", "mergesort"):
                raise refusal('argsort orders ties in another way unless kind="stable"', self.loc)
            stable = self._variable(ir.Const("mergesort", self.loc))
            node.kws = [*(dict(node.kws) | {"kind": stable}).items()]
        if node.args and any(called is function for function in substitutes.TAKE_LISTS):
            array = Helper(Code(self.program, substitutes.as_array, self.checks))
            node.args = [self._variable(self._call(array, node.args[0])), *node.args[1:]]
        return None

    def _guard(self, statement: Any) -> Any:
        is_assign = isinstance(statement, ir.Assign)
        node = statement.value if is_assign else statement
        read = [node] if isinstance(node, ir.Var) else getattr(node, "list_vars", list)()
        for name in sorted({variable.name for variable in read} & self.flags.keys()):
            self._variable(self._call(substitutes.require_bound(name), self.flags[name]))
        if is_assign and statement.target.name in self.flags:
            self.body.append(
                ir.Assign(ir.Const(True, self.loc), self.flags[statement.target.name], self.loc)
            )
        if isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem":
            indexed = node.target if isinstance(node, ir.SetItem) else node.value
            node.index = self._variable(self._call(substitutes.index_into, indexed, node.index))
        return None

    def _value(self, variable: Any) -> Any:
        """Return the value of a variable that is a constant, or `_ABSENT`."""
        return self._evaluate(
            variable and ir_utils.guard(ir_utils.get_definition, self.ir, variable)
        )

    def _evaluate(self, node: Any) -> Any:
        if isinstance(node, ir.Global | ir.FreeVar | ir.Const):
            return node.value.value if isinstance(node.value, substitutes.Opaque) else node.value
        if getattr(node, "op", None) == "getattr":
            owner = self._value(node.value)
            if owner is not _ABSENT and not isinstance(owner, _PLAIN):
                return getattr(owner, node.attr, _ABSENT)
        return _ABSENT

    def _has_type(self, value: Any) -> bool:
        try:
            self.program.typing_context.resolve_value_type(value)
        except ValueError:
            return False
        return True

    def _call(self, function: Any, *args: Any) -> Any:
        called = self._variable(ir.Global("helper", function, self.loc))
        return ir.Expr.call(called, list(args), (), self.loc)

    def _assignment(self, value: Any) -> Any:
        return ir.Assign(value, self.scope.redefine("$rewritten", self.loc), self.loc)

    def _variable(self, value: Any) -> Any:
        self.body.append(assignment := self._assignment(value))
        return assignment.target


def _maybe_unbound(blocks: dict[int, Any]) -> set[str]:
    """Return the variables that some path reads before it sets them."""
    used, graph = compute_use_defs(blocks), compute_cfg_from_blocks(blocks)
    needed = {label: set(used.usemap[label]) for label in blocks}
    size = -1
    while size != (size := sum(map(len, needed.values()))):
        for label in sorted(blocks, reverse=True):
            for later, _ in graph.successors(label):
                needed[label] |= needed[later] - used.defmap[label]
    return {name for name in needed[min(blocks)] if not name.startswith("$")}


def _is_library(value: Any) -> bool:
    return isinstance(value, ModuleType) and (
        value is math or package_of(value.__name__) == "numpy"
    )


def _trace_super(runner: Any, state: Any, instruction: Any) -> None:
    target, base, function = state.pop(), state.pop(), state.pop()
    view, result = state.make_temp(), state.make_temp()
    pushed = [result, state.make_null()] if instruction.arg & 1 else [result]
    for item in pushed if PYVERSION >= (3, 13) else pushed[::-1]:
        state.push(item)
    state.append(instruction, parts=(function, base, target, view, result))


def _interpret_super(self: Any, instruction: Any, parts: Any) -> None:
    function, base, target, view, result = parts
    self.store(
        ir.Expr.call(self.get(function), [self.get(base), self.get(target)], (), self.loc), view
    )
    self.store(
        ir.Expr.getattr(self.get(view), self.code_names[instruction.arg >> 2], self.loc), result
    )


# From Python 3.12 on, `super().name` is one instruction, which Numba does not know.
if not hasattr(byteflow.TraceRunner, "op_LOAD_SUPER_ATTR"):
    byteflow.TraceRunner.op_LOAD_SUPER_ATTR = _trace_super
    interpreter.Interpreter.op_LOAD_SUPER_ATTR = _interpret_super
