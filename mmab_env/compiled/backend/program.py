"""Types a function and all that it calls, until the attributes' kinds settle, and then emits it."""

import functools
import itertools
import warnings
from typing import Any, NamedTuple

import numba
from numba.core import bytecode, compiler, errors, funcdesc, ir, ir_utils, types
from numba.core import typed_passes as typed
from numba.core import untyped_passes as untyped
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack

from ...core.declarations import declaring_base, has_checks, python_result
from ...core.rules import Rules
from ...snapshots.origins import is_ours
from .. import kinds, screening
from ..description import Description
from ..errors import CompileError, Obstacle, listing
from ..reach import is_dunder
from . import generators, python_calls, substitutes  # noqa: F401
from .calls import Calls
from .compile_time import paused_garbage_collection, simplify_lightly
from .failures import obstacles_of, refusal, refusal_for
from .fusion import Fusion
from .idioms import Idioms
from .inference import Inference
from .lowering import Lower
from .names import Names
from .objects import NO_ATTRIBUTE
from .primitives import ByType
from .rewriting import Rewriter
from .shapes import Findings, Shape
from .types import FixedList, Instance, kind_of, without_annotations
from .unbound import Unbound
from .uses import Uses

# Numba keeps types by name, so no two attempts may share one.
_attempts = itertools.count()


class Built(NamedTuple):
    """A compiled function.

    Attributes:
        layouts: A list for each of its objects.
        python_names: The functions under `python` that it calls.
        kept: The arrays that it may point at.
    """

    library: Any
    wrapper: str
    environment: str
    constants: list[Any]
    layouts: list[list[kinds.Layout]]
    python_names: set[str]
    kept: list[Any]


def build(
    name: str,
    function: Any,
    reached: list[Any],
    objects: list[Description],
    values: Any,
    nogil: bool,
) -> Built:
    """Compile `function(*objects, *values)`, which may call the functions in `reached`.

    `name` must differ from that of any other code.
    """
    findings = [[Findings(dict(shape)) for shape in one.shapes] for one in objects]
    with warnings.catch_warnings(), paused_garbage_collection():
        warnings.simplefilter("ignore", errors.NumbaWarning)
        warnings.filterwarnings("ignore", category=DeprecationWarning, module="numba")
        for attempt in itertools.islice(_attempts, 100):
            program = Program(f"{name}.{attempt}", objects, findings)
            arguments = (*(Instance(family[0]) for family in program.families), *values)
            try:
                entry = program.typed(function, False, arguments)
                if not program.outdated:
                    return program.emit(entry, nogil)
            except errors.NumbaError as error:
                if not program.outdated:
                    for shape in (shape for family in program.families for shape in family):
                        shape.let_lists_grow()
                if not program.outdated:
                    raise CompileError(_report(error, reached, objects)) from None
            finally:
                program.forget()
    raise CompileError("the kinds of its attributes keep changing")


def _report(error: Exception, reached: list[Any], objects: list[Description]) -> str:
    """Name the lines at which typing failed, and those in the way that it did not get to."""
    users = [x for x in reached if not (is_ours(x) or python_result(x))]
    found = [x for function in users for x in screening.obstacles_in(function)]
    found += obstacles_of(error)
    found += [x for function in users for x in screening.attributes_in_the_way(function, objects)]
    # The line that would set such an attribute may be among those that fail.
    return listing([x for x in found if NO_ATTRIBUTE not in x.reason] or found)


def _is_held(function: Any, checks: bool) -> bool:
    """Return whether a function is held to the list. Only our own code for speed is not."""
    return not is_ours(function) or (checks and not function.__module__.startswith(__package__))


class Program:
    """One attempt. It is `outdated` once an attribute turns out to need a wider kind."""

    def __init__(self, name: str, objects: list[Description], findings: Any) -> None:
        self.name, self.outdated = name, False
        self.typing_context = cpu_target.typing_context
        self.python_names: set[str] = set()
        self.kept: list[Any] = []
        self.families: list[list[Shape]] = []
        for description, found in zip(objects, findings, strict=True):
            family: list[Shape] = []
            self.families.append(family)
            for one in found:
                family.append(Shape(self, family, description, one))
        self._typed: dict[Any, Typed | list[Obstacle]] = {}
        self.root: Any = None
        self.library: Any = None

    def typed(self, function: Any, checks: bool, args: tuple[Any, ...]) -> Typed:
        function = substitutes.of(function)
        if isinstance(function, ByType):
            function = function.choose(*args)
        key = function, checks, args
        if key not in self._typed:
            recursion = f"compiled code cannot recurse, as {function.__name__} does"
            self._typed[key] = [Obstacle(recursion)]
            try:
                self._typed[key] = Typed(self, *key, len(self._typed))
            except Exception as error:
                self._typed[key] = obstacles_of(error, function)
            self._screen(key)
        if isinstance(outcome := self._typed[key], list):
            raise refusal_for(outcome)
        return outcome

    def _screen(self, key: Any) -> None:
        """What screening finds is refused even if it has a type, and is the better reason."""
        function, outcome = key[0], self._typed[key]
        if not (is_ours(function) or python_result(function)) and (
            found := list(screening.obstacles_in(function))
        ):
            failed = outcome if isinstance(outcome, list) else []
            # An error without a line of its own only says again that the function failed.
            start = function.__code__.co_filename, function.__code__.co_firstlineno
            self._typed[key] = found + [x for x in failed if (x.file, x.line) != start]

    def python_call(self, function: Any, args: Any, keywords: Any) -> Any:
        """Return the signature of a call of a function under `python`."""
        self.python_names.add(function.__qualname__)
        return python_calls.signature_of(function, args, keywords)

    def players(self) -> int:
        """Return the number of players, for which alone the code is then compiled."""
        for shape in (shape for family in self.families for shape in family):
            if shape.cls is Rules:
                shape.read("arms", None)
                return len(shape.example.arms)
        return 0

    def forget(self) -> None:
        """Drop the functions' IR. Numba keeps every type for good, and ours point here."""
        self._typed.clear()
        self.root = self.library = None

    def emit(self, entry: Typed, nogil: bool) -> Built:
        context = entry.state.targetctx
        self.library = library = context.codegen().create_library(self.name)
        library.enable_object_caching()
        declared = [declaring_base(shape.cls) for family in self.families for shape in family]
        if not any(has_checks(cls) for cls in declared if cls):
            simplify_lightly(library)
        with context.push_code_library(library), ConfigStack().enter(entry.state.flags):
            self.root = root = entry.lowerer(inline=False)
            root.lower()
            root.create_cpython_wrapper(nogil)
        library.finalize()
        layouts = [[shape.layout for shape in family] for family in self.families]
        wrapper, environment = root.fndesc.llvm_cpython_wrapper_name, root.fndesc.env_name
        return Built(
            library, wrapper, environment, root.env.consts, layouts, self.python_names, self.kept
        )


class Typed:
    """One function for one set of argument types. All are emitted into one module, and inlined."""

    def __init__(
        self, program: Program, function: Any, checks: bool, args: Any, number: int
    ) -> None:
        self.program, self.function, self.checks, self.args = program, function, checks, args
        if python_result(function):
            raise refusal("@mm.python takes a function or a static method, and cannot pass self")
        if is_dunder(function.__code__.co_name):
            raise refusal(f"compiled code cannot use {function.__code__.co_name}")
        self.is_held = _is_held(function, checks)
        self.name = f"{function.__name__}.{program.name}.{number}"
        # No fastmath: players stay coordinated only while they compute identical indices.
        flags = compiler.Flags()
        flags.nrt, flags.boundscheck, flags.enable_ssa = True, checks, True
        flags.error_model = "python" if checks else "numpy"
        contexts = cpu_target.typing_context, cpu_target.target_context
        self.state = state = compiler.Compiler(*contexts, None, args, None, flags, {}).state
        state.func_id = bytecode.FunctionIdentity.from_function(without_annotations(function))
        state.lifted, state.lifted_from = (), None
        state.metadata["ours"] = program, checks, self.is_held
        with ConfigStack().enter(flags.copy()):
            untyped.ExtractByteCode().run_pass(state)
            _pipeline(checks, self.is_held).run(state)
        if state.func_ir.is_generator:
            raise refusal("compiled code cannot use yield")
        self.return_type = state.return_type
        self._widen_lists()
        self._descriptor: Any = None

    def lowerer(self, inline: bool) -> Any:
        state = self.state
        state.func_id.func_qualname, state.func_id.unique_id = self.name, 0
        descriptor = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir, state.typemap, state.return_type, state.calltypes,
            mangler=state.targetctx.mangler, inline=inline, noalias=False, abi_tags=[],
        )  # fmt: skip
        lower = Lower(
            state.targetctx, self.program.library, descriptor, state.func_ir, state.metadata
        )
        lower.checks, lower.is_held, lower.is_entry = self.checks, self.is_held, not inline
        return lower

    def call(self, context: Any, builder: Any, values: Any) -> Any:
        if self._descriptor is None:
            with ConfigStack().enter(self.state.flags):
                root, lower = self.program.root, self.lowerer(inline=True)
                lower.module = builder.module
                lower.context = lower.context.subtarget(environment=root.env, fndesc=root.fndesc)
                try:
                    lower.lower_normal_function(lower.fndesc)
                except Exception as error:
                    error.loc = lower.loc  # type: ignore[attr-defined]
                    raise refusal_for(obstacles_of(error, self.function)) from None
            lower.function.linkage = "internal"
            self._descriptor = lower.fndesc
        return context.call_internal(
            builder, self._descriptor, self.return_type(*self.args), values
        )

    def _widen_lists(self) -> None:
        """Numba would cut a float down to fit a list of integers."""
        types_of = self.state.typemap
        for block in self.state.func_ir.blocks.values():
            for statement in block.body:
                if isinstance(statement, ir.SetItem | ir.StaticSetItem):
                    self._fit(statement.target, types_of[statement.value.name], statement.loc)
                elif isinstance(statement, ir.Assign):
                    self._fit(statement.target, None, statement.loc)
                    if getattr(node := statement.value, "op", None) == "inplace_binop":
                        self._fit(node.lhs, types_of[node.rhs.name], statement.loc)

    def _fit(self, variable: Any, given: Any, loc: Any) -> None:
        """Make room for a `given` number, or list of them, in a variable that is a list."""
        types_of = self.state.typemap
        if not isinstance(held := types_of.get(variable.name), types.List):
            return
        item = getattr(given, "dtype", given or held.dtype)
        wanted = self.program.typing_context.unify_types(held.dtype, item)
        kind = kind_of(types.List(wanted), None) if isinstance(wanted, types.Number) else None
        source = ir_utils.guard(ir_utils.get_definition, self.state.func_ir, variable)
        operation = getattr(source, "op", None)
        owner = (
            operation in ("getattr", "getitem", "static_getitem") and types_of[source.value.name]
        )
        if kind and isinstance(owner, Instance) and source.attr in owner.shape.kinds:
            owner.shape.widen(source.attr, kind)
        elif kind and isinstance(owner, FixedList):
            owner.shape.assign_item(owner, types.List(wanted))
        elif wanted != held.dtype and isinstance(held.dtype, types.Integer | types.Boolean):
            raise refusal("a list of integers is given a float: start it from 0.0", loc)


@functools.cache
def _pass_of(rewriter: Any) -> Any:
    @register_pass(mutates_CFG=True, analysis_only=False)
    class Rewriting(FunctionPass):  # type: ignore[misc]
        _name = f"{__name__}.{rewriter.__name__}"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: Any) -> bool:
            rewriter(state, *state.metadata["ours"]).run()
            return True

    return Rewriting


def _pipeline(checks: bool, is_held: bool) -> Any:
    """Return Numba's passes, less those for what is not on the list, with ours among them."""
    manager = PassManager(numba.__name__)
    for step in (
        *(untyped.TranslateByteCode, untyped.FixupArgs, untyped.IRProcessing, Idioms, Names),
        *(untyped.RewriteSemanticConstants, untyped.DeadBranchPrune, untyped.GenericRewrites),
        *(untyped.RewriteDynamicRaises, *[Unbound] * checks),
        *(untyped.ReconstructSSA, untyped.DeadBranchPrune, *[Uses] * is_held, Calls, Inference),
        *(typed.PreLowerStripPhis, Fusion, typed.InlineOverloads, typed.NopythonRewrites),
        *(typed.NoPythonSupportedFeatureValidation, typed.IRLegalization),
    ):
        manager.add_pass(_pass_of(step) if issubclass(step, Rewriter) else step)
    manager.finalize()
    return manager
