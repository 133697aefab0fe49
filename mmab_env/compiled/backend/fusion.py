"""Keeps Python's order of evaluation where Numba computes an array expression in one loop.

Numba delays the parts of such an expression until its last operator, but only within a block. So
the block is cut before anything that might change an array which a delayed part reads.
"""

from typing import Any

import numpy as np
from numba.core import ir, ir_utils, types

from .rewriting import Rewriter
from .types import Instance

_HARMLESS = ("binop", "unary", "getitem", "static_getitem", "build_tuple")


class Fusion(Rewriter):
    def run(self) -> None:
        blocks, types_of = self.ir.blocks, self.state.typemap
        for block in list(blocks.values()):
            statements, block.body = block.body, []
            delayed: set[str] = set()
            for statement in statements:
                delayed -= {variable.name for variable in statement.list_vars()}
                if delayed and not (statement.is_terminator or self._is_harmless(statement)):
                    label = max(ir_utils.next_label(), max(blocks) + 1)
                    block.body.append(ir.Jump(label, statement.loc))
                    block = blocks[label] = ir.Block(block.scope, statement.loc)
                    delayed.clear()
                block.body.append(statement)
                if (
                    isinstance(statement, ir.Assign)
                    and statement.target.is_temp
                    and isinstance(types_of[statement.target.name], types.Array)
                    and getattr(statement.value, "op", None) in ("binop", "unary", "call")
                ):
                    delayed.add(statement.target.name)

    def _is_harmless(self, statement: Any) -> bool:
        if not (isinstance(statement, ir.Assign) and statement.target.is_temp):
            return False
        node, types_of = statement.value, self.state.typemap
        if not isinstance(node, ir.Expr) or node.op in _HARMLESS:
            return True
        if node.op == "getattr":
            owner = types_of[node.value.name]
            if isinstance(owner := getattr(owner, "type", owner), Instance):
                # A property runs code.
                return not hasattr(getattr(owner.shape.cls, node.attr, None), "__set_name__")
            return True
        called = node.op == "call" and getattr(types_of[node.func.name], "typing_key", None)
        return isinstance(called, np.ufunc) or getattr(called, "__module__", "") == "math"
