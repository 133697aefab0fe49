"""Adds to a function's untyped IR the checks that Python makes and Numba does not."""

from typing import Any

from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks, compute_use_defs

from . import primitives, substitutes
from .rewriting import Rewriter


class Guards(Rewriter):
    def run(self) -> None:
        blocks = self.ir.blocks
        entry = blocks[min(blocks)]
        self.flags = {
            name: entry.scope.redefine(f"${name}_is_set", entry.loc)
            for name in sorted(_maybe_unbound(blocks))
        }
        unset = ir.Const(False, entry.loc)
        entry.body[:0] = [ir.Assign(unset, flag, entry.loc) for flag in self.flags.values()]
        super().run()

    def rewritten(self, statement: Any) -> Any:
        is_assign = isinstance(statement, ir.Assign)
        node = statement.value if is_assign else statement
        read = [node] if isinstance(node, ir.Var) else getattr(node, "list_vars", list)()
        for name in sorted({variable.name for variable in read} & self.flags.keys()):
            self.variable(self.call(primitives.require_bound(name), self.flags[name]))
        if is_assign and (flag := self.flags.get(statement.target.name)):
            self.body.append(ir.Assign(ir.Const(True, self.loc), flag, self.loc))
        is_static = isinstance(node, ir.StaticSetItem) or getattr(node, "op", 0) == "static_getitem"
        if is_static and type(node.index) is list:
            # Numba takes a list that is written out for a constant, and has no use for one.
            if is_assign:
                node = statement.value = ir.Expr.getitem(node.value, node.index_var, self.loc)
            else:
                node = statement = ir.SetItem(node.target, node.index_var, node.value, self.loc)
        operation = getattr(node, "op", None)
        if isinstance(node, ir.SetItem) or operation == "getitem":
            indexed = node.target if isinstance(node, ir.SetItem) else node.value
            node.index = self.variable(self.call(primitives.index_into, indexed, node.index))
        elif operation == "call" and self.value(node.func) is bool and len(node.args) == 1:
            statement.value = self.call(self.helper(substitutes.truth), node.args[0])
        return statement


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
