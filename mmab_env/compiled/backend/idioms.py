"""Rewrites generator expressions, `key=` functions and `np.errstate`, which Numba refuses."""

import functools
import math
from typing import Any

import numpy as np
from numba.core import inline_closurecall, ir, ir_utils
from numba.core.cpu_options import ParallelOptions

from . import arrays
from .failures import refusal
from .rewriting import Rewriter

# The functions that use up a generator at once, and the truth of an item at which they stop early.
_CONSUMERS = {any: True, all: False} | dict.fromkeys((sum, min, max, list, sorted, math.prod))


def _with_keys(values: Any, key: Any) -> Any:
    pairs = []
    for value in values:
        pairs.append((key(value), value))
    return pairs


def _greatest(pairs: Any) -> Any:
    best = pairs[0]
    for pair in pairs:
        if pair[0] > best[0]:
            best = pair
    return best[1]


def _least(pairs: Any) -> Any:
    best = pairs[0]
    for pair in pairs:
        if pair[0] < best[0]:
            best = pair
    return best[1]


def _sorted(pairs: Any, reverse: bool = False) -> Any:
    # Equal keys keep their order, in either direction.
    order = [(pair[0], -place if reverse else place) for place, pair in enumerate(pairs)]
    order.sort(reverse=reverse)
    return [pairs[abs(place)][1] for _, place in order]


_ON_PAIRS = {max: _greatest, min: _least, sorted: _sorted}


class Idioms(Rewriter):
    def run(self) -> None:
        # For the code of each generator expression that is used up at once, when it stops early.
        self.stops: dict[int, bool | None] = {}
        super().run()
        _Inliner(self).run()

    def rewritten(self, statement: Any) -> Any:
        node: Any = statement.value if isinstance(statement, ir.Assign) else None
        # Numba would turn `np.array([... for ...])` into a loop that takes only its own iterators.
        if self.evaluated(node) is np.array:
            statement.value = ir.Global("new_array", arrays.array, self.loc)
        elif isinstance(statement, ir.PopBlock | ir.EnterWith) or self._only_silences(node):
            return self._without_context(statement)
        elif _is(node, "call") and node.args and node.args[0].is_temp:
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


class _Inliner(inline_closurecall.InlineClosureCallPass):  # type: ignore[misc]
    def __init__(self, idioms: Idioms) -> None:
        super().__init__(idioms.ir, ParallelOptions(False), typed=True)
        self.idioms = idioms

    def _inline_closure(self, work_list: Any, block: Any, place: int, called: Any) -> Any:
        call, stops = block.body[place].value, self.idioms.stops
        function = self.idioms.called_among(_ON_PAIRS, call)
        if function and "key" in dict(call.kws) and len(call.args) == 1:
            block.body[place:place] = self._pairs_first(call, _ON_PAIRS[function], block.scope)
            self.func_ir._definitions = ir_utils.build_definitions(self.func_ir.blocks)
            work_list.append((None, block))
            return True
        if not (_is(called, "make_function") and id(called.code) in stops):
            return super()._inline_closure(work_list, block, place, called)
        names = self.func_ir.func_id.func.__globals__
        collect = functools.partial(_collect, stops[id(called.code)])
        return inline_closurecall.inline_closure_call(
            self.func_ir, names, block, place, called, work_list=work_list, callee_validator=collect
        )

    def _pairs_first(self, call: Any, on_pairs: Any, scope: Any) -> list[Any]:
        """Turn `max(values, key=key)` into `_greatest(_with_keys(values, key))`."""
        loc, keywords = call.loc, dict(call.kws)
        helper, pairs, call.func = (scope.redefine("$keyed", loc) for _ in range(3))
        given = [call.args[0], keywords.pop("key")]
        call.args, call.kws = [pairs], [*keywords.items()]
        made = ir.Expr.make_function(None, _with_keys.__code__, None, None, loc)
        return [
            ir.Assign(made, helper, loc),
            ir.Assign(ir.Expr.call(helper, given, (), loc), pairs, loc),
            ir.Assign(ir.Global("keyed", on_pairs, loc), call.func, loc),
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
