"""A vector of floats that numba keeps in registers, with arithmetic, loads and stores.

LLVM vectorises a plain loop, but does not keep a block of a matrix product in registers, and BLAS
is slow at these sizes. This is the only file that speaks LLVM. Nothing here checks its bounds.
"""

import hashlib
import operator
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_, _CPU_NAME, _CPU_FEATURES = cpu_target.target_context.codegen().magic_tuple()
# Four vectors of sums take half of the processor's registers.
REGISTER_LANES, REGISTERS = (
    (16, 4) if "+avx512f" in _CPU_FEATURES else (8, 2) if "+avx" in _CPU_FEATURES else (4, 2)
)
LANES = REGISTER_LANES * REGISTERS

Vector: TypeAlias = Any  # LANES floats, or half as many. It exists only inside compiled code.
_Function = TypeVar("_Function", bound=Callable[..., Any])
_IR_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_COMPILED_FILES = ("simd.py", "layout.py", "kernels.py", "replay.py", "update.py")

# Without numba's runtime a function cannot allocate, and so spends nothing on counting references.
_jit: Any = partial(numba.njit, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)


def compiled(function: _Function) -> _Function:
    """Compile a function for compiled callers."""
    return cast(_Function, _jit(function, no_cpython_wrapper=True))


def inlined(function: _Function) -> _Function:
    """Compile a function into each of its callers, so that its vectors stay in registers."""
    return cast(_Function, _jit(function, no_cpython_wrapper=True, forceinline=True))


@cache
def entry_point(function: _Function, signature: tuple[Any, ...]) -> _Function:
    """Compile a function for Python to call, or load it from disk. It runs without the GIL.

    A call does not check its arguments against the signature, which takes longer than an update.
    """
    # numba watches only the function's own file, and its cache files race when they share a name.
    # So the name stands for everything that the machine code depends on.
    sources = [Path(__file__).with_name(name).read_bytes() for name in _COMPILED_FILES]
    build = repr((sources, signature, _CPU_NAME, _CPU_FEATURES, numba.__version__))
    function.__qualname__ = f"{function.__name__}_{hashlib.sha256(build.encode()).hexdigest()[:16]}"
    return cast(_Function, _jit(function, cache=True, nogil=True).compile(signature))


class _VectorType(types.Type):
    def __init__(self, lanes: int) -> None:
        super().__init__(f"Vector{lanes}")
        self.lanes = lanes


_VECTOR = _VectorType(LANES)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: Any) -> None:
        floats = ir.VectorType(ir.FloatType(), vector_type.lanes)
        super().__init__(manager, vector_type, floats)  # type: ignore[no-untyped-call]


def _shuffle(builder: Any, left: Any, right: Any, lanes: Sequence[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
    return builder.shuffle_vector(left, right, mask)


def _concatenate(builder: Any, parts: Sequence[Any]) -> Any:
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    left, right = _concatenate(builder, parts[:half]), _concatenate(builder, parts[half:])
    return _shuffle(builder, left, right, range(2 * left.type.count))


def _splat(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_IR_VECTOR(None), number, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _add_within_groups(builder: Any, vector: Any, group: int) -> Any:
    """Reduce each run of `group` lanes to its sum, by adding its halves until one lane is left."""
    while group > 1:
        group //= 2
        low = [lane for lane in range(vector.type.count) if lane // group % 2 == 0]
        high = [lane + group for lane in low]
        vector = builder.fadd(*(_shuffle(builder, vector, vector, half) for half in (low, high)))
    return vector


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments)


class _Cell:
    """The place in memory of `matrix[row, column]`."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
        self._builder = builder
        self._row_bytes = builder.extract_value(matrix.strides, 0)
        self.pointer = cgutils.get_item_pointer(
            context, builder, signature.args[0], matrix, arguments[1:3]
        )

    def _span(self, lanes: int, rows_down: int) -> Any:
        offset = self._builder.mul(self._row_bytes, self._row_bytes.type(rows_down))
        start = self._builder.bitcast(self.pointer, cgutils.voidptr_t)
        span = ir.VectorType(ir.FloatType(), lanes).as_pointer()
        return self._builder.bitcast(self._builder.gep(start, [offset]), span)

    def load(self, lanes: int, rows_down: int = 0) -> Any:
        return self._builder.load(self._span(lanes, rows_down), align=4)

    def store(self, values: Any, rows_down: int = 0) -> None:
        self._builder.store(values, self._span(values.type.count, rows_down), align=4)


def _access(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Turn `emit(builder, cell, *values)` into the compiled `f(matrix, row, column, *values)`."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return emit(builder, _Cell(context, builder, signature, arguments), *arguments[3:])

        def read(_: Any, matrix: Any, row: Any, column: Any) -> Any:
            return result(matrix, types.intp, types.intp), lower

        def write(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
            return result(matrix, types.intp, types.intp, values), lower

        return cast(Callable[..., Any], intrinsic(write if emit.__code__.co_argcount > 2 else read))

    return define


@_access(_VECTOR)
def load(builder: Any, cell: _Cell) -> Any:
    """The LANES floats along the row."""
    return cell.load(LANES)


@_access(_VECTOR)
def load_one(builder: Any, cell: _Cell) -> Any:
    """One float, in every lane."""
    return _splat(builder, builder.load(cell.pointer))


@_access(_VECTOR)
def load_repeated(builder: Any, cell: _Cell) -> Any:
    """REGISTER_LANES floats along the row, in every register."""
    return _concatenate(builder, [cell.load(REGISTER_LANES)] * REGISTERS)


@_access(_VECTOR)
def load_stacked(builder: Any, cell: _Cell) -> Any:
    """REGISTER_LANES floats along each of REGISTERS rows, one row in each register."""
    return _concatenate(builder, [cell.load(REGISTER_LANES, row) for row in range(REGISTERS)])


@_access(types.void)
def store(builder: Any, cell: _Cell, vector: Any) -> None:
    """Write a vector along the row."""
    cell.store(vector)


@_access(types.void)
def store_register_sums(builder: Any, cell: _Cell, vectors: Any) -> None:
    """Write the sum of each register of a tuple of vectors: a row of REGISTERS for each vector."""
    rows = cgutils.unpack_tuple(builder, vectors)
    sums = _add_within_groups(builder, _concatenate(builder, rows), REGISTER_LANES)
    for row in range(len(rows)):
        lanes = range(row * REGISTERS, (row + 1) * REGISTERS)
        cell.store(_shuffle(builder, sums, sums, lanes), row)


@_access(types.void)
def prefetch(builder: Any, cell: _Cell) -> None:
    """Start to bring the cell's cache line in from memory."""
    integer = ir.IntType(32)
    address = builder.bitcast(cell.pointer, cgutils.voidptr_t)
    _call(builder, "prefetch.p0", ir.VoidType(), address, integer(0), integer(2), integer(1))


def _narrowest(kinds: Sequence[Any]) -> _VectorType:
    vectors = [kind for kind in kinds if isinstance(kind, _VectorType)]
    return min(vectors, key=lambda kind: kind.lanes, default=_VECTOR)


def _vectors(context: Any, builder: Any, kinds: Sequence[Any], values: Any) -> list[Any]:
    """Operands as vectors of one length: a number fills one, and as in zip the shortest decides."""
    vectors = []
    for kind, value in zip(kinds, values, strict=True):
        if not isinstance(kind, _VectorType):
            value = _splat(builder, context.cast(builder, value, kind, types.float32))
        vectors.append(_shuffle(builder, value, value, range(_narrowest(kinds).lanes)))
    return vectors


def _lanewise(emit: Callable[..., Any], result: Any = None) -> Callable[..., Any]:
    """Turn `emit(builder, *vectors)` into a compiled function of vectors and numbers."""

    def typer(_: Any, *operands: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = cgutils.unpack_tuple(builder, arguments[0])
            return emit(builder, *_vectors(context, builder, operands, values))

        return (result or _narrowest(operands))(types.StarArgTuple.from_types(operands)), lower

    return cast(Callable[..., Any], intrinsic(typer))


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    def typer(a: Any, b: Any) -> _VectorType | None:
        return _narrowest((a, b)) if _VectorType in (type(a), type(b)) else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = _vectors(context, builder, signature.args, arguments)
        return getattr(builder, instruction)(*operands, flags=["contract"])  # a * b + c is fused.

    type_callable(symbol)(lambda _: typer)
    for a, b in (
        (_VectorType, _VectorType),
        (_VectorType, types.Number),
        (types.Number, _VectorType),
    ):
        lower_builtin(symbol, a, b)(lower)


for _name, _instruction in ("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv"):
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def _choice(comparison: str) -> Callable[..., Any]:
    return _lanewise(
        lambda builder, a, b, yes, no: builder.select(
            builder.fcmp_ordered(comparison, a, b), yes, no
        )
    )


def _total(builder: Any, vector: Any) -> Any:
    return builder.extract_element(_add_within_groups(builder, vector, LANES), ir.IntType(32)(0))


filled = _lanewise(lambda builder, vector: vector)  # filled(number)
half = _lanewise(  # half(vector) is the first half of its lanes.
    lambda builder, vector: _shuffle(builder, vector, vector, range(LANES // 2)),
    _VectorType(LANES // 2),
)
if_less = _choice("<")  # if_less(a, b, yes, no)
if_equal = _choice("==")  # if_equal(a, b, yes, no)
total = _lanewise(_total, types.float32)  # total(vector) is the sum of its lanes.
exp = _lanewise(lambda builder, vector: _call(builder, f"exp.v{LANES}f32", _IR_VECTOR, vector))
log = _lanewise(lambda builder, vector: _call(builder, f"log.v{LANES}f32", _IR_VECTOR, vector))
