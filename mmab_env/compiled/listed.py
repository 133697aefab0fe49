"""The list of all that a user's compiled code may do. What is not here does not compile.

The compiler, the manual and the generated tests all read this table. An entry is written as its
code is, with a capitalised word for what each operand may be. `A/B` is either, `A?` may be left
out, and `{a,b}` stands for one entry with each.
"""

# ruff: noqa: E501

import numpy as np

DTYPES: dict[type, type] = {
    **dict.fromkeys((bool, np.bool_), np.bool_),
    **dict.fromkeys((int, np.int64), np.int64),
    **dict.fromkeys((float, np.float64), np.float64),
}


def _arrays(items: str, layouts: str = "vector table column part") -> list[str]:
    """A vector and a table, which has more axes, are contiguous. A column and a part are not."""
    return [f"{item} {layout}" for layout in layouts.split() for item in items.split()]


_WHOLE, _FLAG = ["int", "natural"], ["bool", "true"]
_LISTS = ["float list", "int list", "bool list", "list"]
_TUPLES = ["int tuple", "float tuple", "tuple", "index", "fancy index", "cells"]
_ARRAYS, _SHOWN = _arrays("float int bool"), _arrays("float32")
_VALUES = [
    *("float", *_WHOLE, *_FLAG, *_ARRAYS, *_SHOWN, *_LISTS, *_TUPLES),
    *("arrays", "slice", "range", "function", "rng", "stream", "object"),
]

# What each word means, and the sorts of value that it admits.
OPERANDS: dict[str, tuple[str, list[str]]] = {
    "Flag": ("a `bool`", _FLAG),
    "Whole": ("an `int` of up to 64 bits, or a member of an `IntEnum`", _WHOLE),
    "Natural": ("a constant `int` that is not negative", ["natural"]),
    "Float": ("a `float` or `np.float64`", ["float"]),
    "Real": ("a `Float` or a `Whole`", ["float", *_WHOLE]),
    "Number": ("a `Real` or a `Flag`", ["float", *_WHOLE, *_FLAG]),
    "Floats": ("an array of `float64`", _arrays("float")),
    "Ints": ("an array of `int64`", _arrays("int")),
    "Mask": ("an array of `bool`", _arrays("bool")),
    "Reals": ("`Floats` or `Ints`", _arrays("float int")),
    "Array": ("`Reals` or a `Mask`", _ARRAYS),
    "Vector": ("`Reals` with one axis", _arrays("float int", "vector column")),
    "Flags": ("a `Mask` with one axis, or a list of bools", [*_arrays("bool", "vector column"), "bool list"]),
    "Places": ("`Ints` with one axis, or a list of ints", [*_arrays("int", "vector column"), "int list"]),
    "Table": ("an `Array` with several axes", _arrays("float int bool", "table part")),
    "Matrix": ("`Floats` with several axes, which are two in linear algebra", _arrays("float", "table part")),
    "Packed": ("an `Array` that is surely contiguous", _arrays("float int bool", "vector table")),
    "Strided": ("`Reals` with several axes that may not be contiguous, such as a transpose", _arrays("float int", "part")),
    "Observation": ("an observation or a part of one, which holds `float32`", _SHOWN),
    "Entry": ("one number of an `Observation`", ["float32"]),
    "Items": ("a list or a tuple of `Real`s", ["float list", "int list", "int tuple", "float tuple"]),
    "Counts": ("a list or a tuple of `Whole`s, or a range", ["int list", "int tuple", "range"]),
    "Numbers": ("a list of `Number`s", _LISTS[:3]),
    "List": ("any list", _LISTS),
    "Tuple": ("any tuple", [*_TUPLES, "arrays"]),
    "Shape": ("a `Whole`, or a tuple of them", [*_WHOLE, "int tuple"]),
    "Lengths": ("a tuple of `Whole`s", ["int tuple"]),
    "Arrays": ("a tuple of arrays, or a list of them that is written out", ["arrays", "cells"]),
    "Range": ("a range", ["range"]),
    "Iterator": ("what `enumerate` or `zip` returns", ["iterator"]),
    "Slice": ("a slice", ["slice"]),
    "Index": ("a slice, or a tuple of `Whole`s, slices and `None`s", ["slice", "int tuple", "index"]),
    "Fancy": ("a pair of `Ints` or a `Mask` with one axis, and a `Whole` or a slice", ["fancy index"]),
    "Cells": ("a pair of `Ints` with one axis", ["cells"]),
    "Dtype": ("`float`, `int`, `bool`, `np.float64`, `np.int64` or `np.bool_`", ["dtype"]),
    "Function": ("a function, a method or a lambda", ["function"]),
    "Rng": ("a NumPy generator", ["rng"]),
    "Value": ("any of these but an `Entry` or an `Iterator`, or an object of your own", _VALUES),
    "None": ("", ["none"]),
    "True": ("", ["true"]),
    '"stable"': ("", ["stable"]),
}  # fmt: skip

ROUNDED = "NumPy, perhaps with another last bit"

ENTRIES: dict[str, list[str]] = {
    "Operators": [
        # NumPy adds two of its bools as `or`, and Python as numbers.
        "Real/Reals {+,-,*,/} Number/Array",
        "Flag/Mask {+,-,*,/} Real/Reals",
        "Real/Reals {//,%} Real/Reals",
        "Real ** Real",
        "Ints ** Natural",
        "{-,+}Real/Reals",
        "Number/Array {<,<=,>,>=,==,!=} Number/Array",
        "Number/None {==,!=} Number/None",
        "Numbers {==,!=} Numbers",
        "Lengths {==,!=} Lengths",
        "Flag/Mask {&,|,^} Flag/Mask",
        "Whole {&,|,^,<<,>>} Whole",
        "~Mask",
        "not Number/Entry/List/None",
        "Value/None {is,is not} None",
        "Number/None in Numbers/Items",
        "Number in Vector",
        "List + List",
        "List * Whole",
        "Floats {+=,-=,*=,/=} Number/Array",
        "Ints {+=,-=,*=} Whole/Flag/Ints/Mask",
        "Mask {&=,|=} Flag/Mask",
        "List += List",
    ],
    "Indexing and loops": [
        "Array/Observation[Whole/Index/Places/Flags]",
        "Table[Mask/Fancy/Cells]",
        "Array[Whole/Index/Places/Flags] = Number",
        "Floats[Index/Places/Flags] = Array/Observation/Entry",
        "Matrix[Whole] = Array/Observation",
        "Floats[Whole] = Entry",
        "Ints[Index/Places/Flags/Whole] = Ints/Mask",
        "Mask[Index/Places/Flags/Whole] = Mask",
        "Floats[Slice] = Items",
        "Ints[Slice] = Places",
        "Table[Mask/Fancy/Cells] = Number",
        "Matrix[Mask/Fancy/Cells] = Floats",
        "List[Whole/Slice]",
        "Tuple[Whole]",
        "List[Whole] = Value/None",
        "del List[Whole]",
        "for item in Range/Iterator/List/Items/Arrays/Array/Observation",
    ],
    "Built-in functions": [
        "{int,float}(Number/Entry)",
        "bool(Number/Entry/List/None)",
        "abs(Real/Reals)",
        "round(Real)",
        "divmod(Whole, Whole)",
        "len(List/Tuple/Range/Array/Observation)",
        "range(Whole, Whole?, Whole?)",
        "reversed(Range)",
        "enumerate(Range/List/Items/Array/Observation, Whole?)",
        "zip(Range/List/Items/Array/Observation, Range/List/Items/Array/Observation, Range/List/Items/Array?)",
        "list(Range/List/Items/Vector)",
        "tuple(Places/Lengths)",
        "{min,max}(Real, Real, Real?, Real?)",
        "{min,max}(Range/Items/Vector, *, key=Function?)",
        "sorted(Range/Items/Vector, *, key=Function?, reverse=Flag?)",
        # Python compensates a sum of its own floats, and not one of NumPy's. Both are `Float`s.
        "sum(Counts/Flags/Vector)",
        "{any,all}(Numbers/Flags/Vector)",
    ],
    "Lists": [
        "List.append(Value)",
        "List.extend(List)",
        "List.insert(Whole, Value)",
        "List.pop(Whole?)",
        "List.{copy,clear}()",
        "Numbers.{index,count,remove}(Number)",
    ],
    "The module `math`": [
        "math.{sqrt,exp,expm1,log1p,log2,log10,sin,cos,tanh,erf,fabs}(Real)",
        "math.log(Real, Real?)",
        "math.{floor,ceil,isnan,isinf,isfinite}(Real)",
        "math.isclose(Real, Real, *, rel_tol=Float?, abs_tol=Float?)",
        "math.prod(Items)",
    ],
    "Making and reshaping arrays": [
        "np.{zeros,ones,empty}(Shape, dtype=Dtype?)",
        "np.full(Shape, Number, dtype=Dtype?)",
        "np.{zeros_like,ones_like,empty_like}(Array, dtype=Dtype?)",
        "np.full_like(Array, Number)",
        "np.arange(Whole, Whole?, Whole?)",
        "np.eye(Whole)",
        "np.{array,asarray}(Items/List/Array/Observation, dtype=Dtype?)",
        "np.concatenate(Arrays)",
        "np.append(Vector, Real/Vector)",
        "np.roll(Vector, Whole)",
        "np.outer(Vector, Vector)",
        "np.unravel_index(Whole, Lengths)",
        "np.ravel_multi_index(Lengths/Places, Lengths)",
        "Array/Observation.{shape,size,ndim}",
        "Array.T",
        "Array/Observation.astype(Dtype)",
        "Array/Observation.copy()",
        "Array.flatten()",
        # Whether these give a view or a copy depends on the layout.
        "Packed.ravel()",
        "Packed.reshape(Shape)",
        "Packed.reshape(Whole, Whole)",
        "Floats.fill(Number)",
        "Ints/Mask.fill(Whole/Flag)",
    ],
    "NumPy": [
        "np.{sqrt,abs,square,sign,isnan,isinf,isfinite}(Real/Reals/Items)",
        "np.{floor,ceil}(Float/Floats)",
        "np.{minimum,maximum}(Real/Reals/Items, Real/Reals)",
        "np.clip(Real/Reals, Real/None, Real/None)",
        "Reals.clip(Real/None, Real/None)",
        "np.isclose(Real/Reals, Real/Reals, rtol=Float?, atol=Float?)",
        "np.where(Mask, Number/Array, Number/Array)",
        "np.{where,nonzero}(Array)",
        "np.flatnonzero(Array/Numbers/Observation)",
        "np.count_nonzero(Array)",
        "np.{max,min,any,all}(Array/Items/Numbers, axis=Whole?, *, keepdims=True?)",
        "Array.{max,min,any,all}(axis=Whole?, *, keepdims=True?)",
        "np.{sum,mean}(Vector/Packed/Ints/Mask/Items/Numbers, axis=Whole?, *, keepdims=True?)",
        "Vector/Packed/Ints/Mask.{sum,mean}(axis=Whole?, *, keepdims=True?)",
        "np.{var,std}(Vector/Packed/Items, axis=Whole?, *, ddof=Whole?)",
        "Vector/Packed.{var,std}(axis=Whole?, *, ddof=Whole?)",
        "np.prod(Vector/Items)",
        "np.{argmax,argmin}(Array/Items/Observation, axis=Whole?)",
        "Array/Observation.{argmax,argmin}(axis=Whole?)",
        "np.{cumsum,sort,median}(Vector/Items)",
        "Vector.cumsum()",
        'np.argsort(Vector/Items, *, kind="stable")',
    ],
    ROUNDED: [
        "np.{exp,expm1,log,log1p,log2,tanh}(Real/Reals/Items)",
        # NumPy adds in the order of memory, and compiled code row by row.
        "np.{sum,mean}(Strided, axis=Whole?, *, keepdims=True?)",
        "Strided.{sum,mean}(axis=Whole?, *, keepdims=True?)",
        "np.{var,std}(Strided, axis=Whole?, *, ddof=Whole?)",
        "Strided.{var,std}(axis=Whole?, *, ddof=Whole?)",
        "Floats ** Real",
        "Ints ** Float",
        "Float ** Reals",
        "Floats @ Array",
        "Ints/Mask @ Floats",
        "np.dot(Floats, Floats)",
        "Floats.dot(Floats)",
        "np.linalg.solve(Matrix, Floats)",
        "np.linalg.{inv,cholesky}(Matrix)",
    ],
    "Random generators": [
        "Rng.{random,standard_normal}(size=Shape?)",
        "Rng.integers(low=Whole, high=Whole?, size=Shape?, *, endpoint=Flag?)",
        "Rng.uniform(low=Real/Reals?, high=Real/Reals?, size=Shape?)",
        "Rng.{normal,gumbel}(loc=Real/Reals?, scale=Real/Reals?, size=Shape?)",
        "Rng.exponential(scale=Real/Reals?, size=Shape?)",
        "Rng.gamma(shape=Real/Reals, scale=Real/Reals?, size=Shape?)",
        "Rng.beta(a=Real/Reals, b=Real/Reals, size=Shape?)",
        "Rng.binomial(n=Whole/Ints, p=Real/Floats, size=Shape?)",
        "Rng.choice(Whole/Vector/Items, size=Whole?, *, p=Vector/Items?)",
        "Rng.permutation(Whole/Vector/Items)",
        "Rng.shuffle(Vector/Numbers)",
    ],
}  # fmt: skip
