"""Works out a function's types, and reports all the lines that fail and not only the first."""

from typing import Any

from numba.core import errors, typeinfer

from .failures import obstacles_of, refusal_for
from .rewriting import Rewriter


class Inference(Rewriter):
    def run(self) -> None:
        state, held_back = self.state, errors.WarningsFixer(errors.NumbaWarning)
        inferer = typeinfer.TypeInferer(state.typingctx, self.ir, held_back)
        target = state.targetctx.target
        with state.typingctx.callstack.register(target, inferer, state.func_id, self.args):
            for place, (name, kind) in enumerate(zip(self.ir.arg_names, self.args, strict=True)):
                inferer.seed_argument(name, place, kind)
            inferer.build_constraint()
            failures: list[Any] = inferer.propagate(raise_errors=False) or []
            # What follows from a failure has no type, which is no fault of its own.
            failures = [x for x in failures if "Undecided type" not in str(x)] or failures
            if uses := state.metadata.pop("uses", None):
                known = {name: x.getone() for name, x in inferer.typevars.items() if x.defined}
                # The list words a reason better than Numba does, unless it lacks some types.
                unlisted = list(uses.refusals(known))
                failures = [x for x in unlisted if "..." not in str(x)] + failures + unlisted
            if failures:
                raise refusal_for(x for one in failures for x in obstacles_of(one, self.function))
            state.typemap, state.return_type, state.calltypes = inferer.unify()
