"""Has a variable that is read before it is set raise an error, as it does in Python."""

from typing import Any

from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks, compute_use_defs

from . import primitives
from .rewriting import Rewriter


class Unbound(Rewriter):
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
