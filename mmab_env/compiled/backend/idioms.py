"""Inlines inner functions, generator expressions and `key=` functions, and drops `np.errstate`."""

import functools
import math
import operator
from typing import Any

import numpy as np
from numba.core import inline_closurecall, ir, ir_utils, postproc
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.unsafe import eh

from . import substitutes
from .failures import refusal
from .rewriting import OURS, Opaque, Rewriter

# The functions that use up a generator at once, and the truth of an item at which they stop early.
_CONSUMERS = {any: True, all: False} | dict.fromkeys((sum, min, max, list, sorted, math.prod))
_TRIES = (eh.mark_try_block, eh.exception_check, eh.end_try_block)


def _with_keys(values: Any, key: Any) -> Any:
    pairs = []
    for value in values:
        pairs.append((key(value), value))
    return pairs


_ON_PAIRS = {max: substitutes.greatest, min: substitutes.least, sorted: substitutes.ordered}


class Idioms(Rewriter):
    def run(self) -> None:
        # For the code of each generator expression that is used up at once, when it stops early.
        self.stops: dict[int, bool | None] = {}
        self.inlined: list[int] = []
        blocks = self.ir.blocks
        self._simplify()
        while any(self._inlined(block) for block in list(blocks.values())):
            self._simplify()
        ir_utils.remove_dels(blocks)
        self._drop_inlined_functions()
        postproc.PostProcessor(self.ir).run()
        ir_utils.fixup_var_define_in_scope(blocks)

    def _simplify(self) -> None:
        blocks = self.ir.blocks
        self.ir._definitions = ir_utils.build_definitions(blocks)
        for block in blocks.values():
            if isinstance(branch := block.terminator, ir.Branch) and self._is_needless(branch):
                block.body[-1] = ir.Jump(branch.falsebr, branch.loc)
        for label in compute_cfg_from_blocks(blocks).dead_nodes():
            del blocks[label]
        super().run()

    def _is_needless(self, branch: Any) -> bool:
        """A handler only tidies up after a comprehension, as `screening` refuses any other."""
        call = self.definition(branch.cond)
        if not _is(call, "call"):
            return False
        if self.value(call.func) is eh.exception_check:
            return True
        return bool(call.args) and self._guards_quick_way(self.definition(call.args[0]))

    def _guards_quick_way(self, node: Any) -> bool:
        """Python writes `any(x for ...)` and the like twice, and Numba misreads the quick way."""
        return (
            _is(node, "binop")
            and node.fn is operator.is_
            and ("common_constant" in node.rhs.name and callable(self.value(node.rhs)))
        )

    def _drop_inlined_functions(self) -> None:
        """Numba's own clean-up would also drop writes to arrays that it takes for unused."""
        statements = [x for block in self.ir.blocks.values() for x in block.find_insts(ir.Assign)]
        captured = set()
        for statement in statements:
            if _is(made := statement.value, "make_function") and id(made.code) in self.inlined:
                captured.add(getattr(made.closure, "name", None))
                statement.value = ir.Global(OURS, Opaque("a lambda", made.code), made.loc)
        for statement in statements:
            if statement.target.name in captured:
                statement.value = ir.Const(None, statement.loc)

    def rewritten(self, statement: Any) -> Any:
        node: Any = statement.value if isinstance(statement, ir.Assign) else None
        if self._guards_quick_way(node) or (_is(node, "call") and self.called_among(_TRIES, node)):
            statement.value = ir.Const(False, self.loc)
            return statement
        if isinstance(statement, ir.PopBlock | ir.EnterWith) or self._only_silences(node):
            return self._without_context(statement)
        if _is(node, "call") and node.args and node.args[0].is_temp and "key" not in dict(node.kws):
            consumer, given = self.called_among(_CONSUMERS, node), self.definition(node.args[0])
            maker: Any = consumer and _is(given, "call") and self.definition(given.func)
            if _is(maker, "make_function") and maker.code.co_name == "<genexpr>":
                self.stops[id(maker.code)] = _CONSUMERS[consumer]
        return statement

    def _only_silences(self, node: Any) -> bool:
        if not _is(node, "call") or self.value(node.func) is not np.errstate:
            return self.evaluated(node) is np.errstate
        return all(self.value(mode) in ("ignore", "warn") for _, mode in node.kws)

    def _without_context(self, statement: Any) -> Any:
        """Compiled code gives no warnings, so `np.errstate` has nothing to silence."""
        nothing = ir.Const(None, self.loc)
        if isinstance(statement, ir.EnterWith) and not self._only_silences(
            self.definition(statement.contextmanager)
        ):
            raise refusal("compiled code cannot use a with statement", self.loc)
        target = getattr(statement, "target", None)
        return ir.Assign(nothing, target, self.loc) if target else self.assignment(nothing)

    def called_among(self, functions: Any, call: Any) -> Any:
        called = self.value(call.func)
        return next((function for function in functions if function is called), None)

    def _inlined(self, block: Any) -> bool:
        """Inline the block's first call of an inner function, and return whether it has one."""
        for place, statement in enumerate(block.body):
            if not (isinstance(statement, ir.Assign) and _is(call := statement.value, "call")):
                continue
            function = self.called_among(_ON_PAIRS, call)
            if function and "key" in dict(call.kws) and len(call.args) == 1:
                block.body[place:place] = self._pairs_first(call, _ON_PAIRS[function], block.scope)
                return True
            if _is(called := self.definition(call.func), "make_function"):
                if self.inlined.count(id(called.code)) > 50:
                    raise refusal("compiled code cannot recurse", call.loc)
                prepare = inline_closurecall.callee_ir_validator
                if id(called.code) in self.stops:
                    prepare = functools.partial(_collect, self.stops[id(called.code)])
                names = self.function.__globals__
                inline_closurecall.inline_closure_call(
                    self.ir, names, block, place, called, callee_validator=prepare
                )
                self.inlined.append(id(called.code))
                return True
        return False

    def _pairs_first(self, call: Any, on_pairs: Any, scope: Any) -> list[Any]:
        """Turn `max(values, key=key)` into `greatest(_with_keys(values, key))`."""
        loc, keywords = call.loc, dict(call.kws)
        helper, pairs, call.func = (scope.redefine("$keyed", loc) for _ in range(3))
        given = [call.args[0], keywords.pop("key")]
        call.args, call.kws = [pairs], [*keywords.items()]
        made = ir.Expr.make_function(None, _with_keys.__code__, None, None, loc)
        return [
            ir.Assign(made, helper, loc),
            ir.Assign(ir.Expr.call(helper, given, (), loc), pairs, loc),
            ir.Assign(ir.Global(OURS, on_pairs, loc), call.func, loc),
        ]


def _is(node: Any, operation: str) -> bool:
    return getattr(node, "op", None) == operation


def _collect(stop_at: bool | None, generator: Any) -> None:
    """Make a generator's IR return the list of what it would have yielded."""
    blocks = generator.blocks
    entry = blocks[min(blocks)]
    scope, loc = entry.scope, entry.loc
    items, append, convert, truth = (scope.redefine("$collected", loc) for _ in range(4))
    entry.body[:0] = [
        ir.Assign(ir.Expr.build_list([], loc), items, loc),
        ir.Assign(ir.Expr.getattr(items, "append", loc), append, loc),
        ir.Assign(ir.Global("bool", bool, loc), convert, loc),
    ]
    end = next(label for label, x in blocks.items() if isinstance(x.terminator, ir.Return))
    blocks[end].terminator.value = items
    block, yielding = next(
        (block, statement)
        for block in blocks.values()
        for statement in block.find_insts(ir.Assign)
        if isinstance(statement.value, ir.Yield)
    )
    item = yielding.value.value
    yielding.value = ir.Expr.call(append, [item], (), yielding.loc)
    if stop_at is not None:
        cut, later = block.body.index(yielding) + 1, max(blocks) + 1
        blocks[later] = ir.Block(scope, loc)
        blocks[later].body = block.body[cut:]
        block.body[cut:] = [
            ir.Assign(ir.Expr.call(convert, [item], (), loc), truth, loc),
            ir.Branch(truth, *((end, later) if stop_at else (later, end)), loc),
        ]
