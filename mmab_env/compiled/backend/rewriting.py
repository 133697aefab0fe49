"""The base of the passes that rewrite a function's IR, one statement at a time."""

from typing import Any

from numba.core import byteflow, interpreter, ir, ir_utils, types

from ..reach import UNKNOWN, attribute_of, resolved
from .types import Code, Helper

# The name of each function that a pass adds, which the list does not have to hold.
OURS = "<ours>"


class Opaque:
    """A global object that Numba has no type for. Only its attributes or entries can be used."""

    def __init__(self, name: str, value: Any) -> None:
        self.value, self._numba_type_ = value, types.Dummy(f"{name} (a {type(value).__name__})")


class Rewriter:
    """`is_held` says that the function is held to the list, and `checks` that it is checked."""

    def __init__(self, state: Any, program: Any, checks: bool, is_held: bool) -> None:
        self.state, self.program, self.checks, self.is_held = state, program, checks, is_held
        self.ir, self.args, self.function = state.func_ir, state.args, state.func_id.func
        self.body: list[Any] = []

    def rewritten(self, statement: Any) -> Any:
        """Return what replaces a statement. Statements that go before it are added to `body`."""
        raise NotImplementedError

    def run(self) -> None:
        self.ir._definitions = ir_utils.build_definitions(self.ir.blocks)
        for _, block in sorted(self.ir.blocks.items()):
            self.body, self.scope = [], block.scope
            for statement in block.body:
                self.loc = statement.loc
                statement = self.rewritten(statement)
                self.body.append(statement)
            block.body = self.body
        self.ir._definitions = ir_utils.build_definitions(self.ir.blocks)
        # Numba learns of new intrinsics here.
        self.program.typing_context.refresh()

    def definition(self, variable: Any) -> Any:
        return variable and ir_utils.guard(ir_utils.get_definition, self.ir, variable)

    def value(self, variable: Any) -> Any:
        """Return the value of a variable that is a constant, or `UNKNOWN`."""
        return self.evaluated(self.definition(variable))

    def evaluated(self, node: Any) -> Any:
        if isinstance(node, ir.Global | ir.FreeVar | ir.Const):
            stands_for = isinstance(node.value, Opaque | Helper)
            return node.value.value if stands_for else resolved(node.value)
        operation = getattr(node, "op", None)
        owner = self.value(node.value) if operation in ("getattr", "getitem") else UNKNOWN
        if operation == "getattr":
            return attribute_of(owner, node.attr)
        if operation == "getitem" and type(owner) is dict:
            return owner.get(self.value(node.index), UNKNOWN)
        return UNKNOWN

    def helper(self, function: Any, checks: bool = False) -> Helper:
        return Helper(Code(self.program, function, checks), function)

    def call(self, function: Any, *args: Any) -> Any:
        called = self.variable(ir.Global(OURS, function, self.loc))
        return ir.Expr.call(called, list(args), (), self.loc)

    def assignment(self, value: Any) -> Any:
        return ir.Assign(value, self.scope.redefine("$rewritten", self.loc), self.loc)

    def variable(self, value: Any) -> Any:
        self.body.append(assignment := self.assignment(value))
        return assignment.target


def _trace_super(runner: Any, state: Any, instruction: Any) -> None:
    target, base, function = state.pop(), state.pop(), state.pop()
    view, result = state.make_temp(), state.make_temp()
    state.push(result)
    if instruction.arg & 1:
        state.push(state.make_null())
    state.append(instruction, parts=(function, base, target, view, result))


def _interpret_super(self: Any, instruction: Any, parts: Any) -> None:
    function, base, target, view, result = parts
    self.store(
        ir.Expr.call(self.get(function), [self.get(base), self.get(target)], (), self.loc), view
    )
    self.store(
        ir.Expr.getattr(self.get(view), self.code_names[instruction.arg >> 2], self.loc), result
    )


# `super().name` is one instruction, which Numba does not know.
if not hasattr(byteflow.TraceRunner, "op_LOAD_SUPER_ATTR"):
    byteflow.TraceRunner.op_LOAD_SUPER_ATTR = _trace_super
    interpreter.Interpreter.op_LOAD_SUPER_ATTR = _interpret_super
