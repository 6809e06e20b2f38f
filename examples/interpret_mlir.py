"""xDSL's interpreter runs a small MLIR program, with Frit doing the array work. Needs `pip install xdsl`.

Each memref is a frit.ShapedArray. xDSL's own memref.load and memref.store work on those unchanged, and each
linalg operation becomes one Frit expression in place of an interpreted loop over the elements.
"""

from typing import Any

from xdsl.context import Context
from xdsl.dialects import arith, builtin, func, linalg, memref, scf
from xdsl.interpreter import Interpreter, InterpreterFunctions, impl, register_impls
from xdsl.interpreters.arith import ArithFunctions
from xdsl.interpreters.func import FuncFunctions
from xdsl.interpreters.linalg import LinalgFunctions
from xdsl.interpreters.memref import MemRefFunctions
from xdsl.interpreters.scf import ScfFunctions
from xdsl.parser import Parser
from xdsl.traits import SymbolTable

import frit

# y = x @ w.T + 1, with its diagonal multiplied by 10, and then each element squared.
PROGRAM = """
"memref.global"() <{sym_name = "x", sym_visibility = "private", type = memref<2x3xf32>,
    initial_value = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>}> : () -> ()
"memref.global"() <{sym_name = "w", sym_visibility = "private", type = memref<2x3xf32>,
    initial_value = dense<[[1.0, 0.0, -1.0], [0.5, 0.5, 0.5]]> : tensor<2x3xf32>}> : () -> ()

func.func @main() -> memref<2x2xf32> {
  %x = memref.get_global @x : memref<2x3xf32>
  %w = memref.get_global @w : memref<2x3xf32>
  %wt = memref.alloc() : memref<3x2xf32>
  %y = memref.alloc() : memref<2x2xf32>
  %one = arith.constant 1.0 : f32
  %ten = arith.constant 10.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index

  linalg.transpose ins(%w : memref<2x3xf32>) outs(%wt : memref<3x2xf32>) permutation = [1, 0]
  linalg.fill ins(%one : f32) outs(%y : memref<2x2xf32>)
  linalg.matmul ins(%x, %wt : memref<2x3xf32>, memref<3x2xf32>) outs(%y : memref<2x2xf32>)
  scf.for %i = %c0 to %c2 step %c1 {
    %old = memref.load %y[%i, %i] : memref<2x2xf32>
    %new = arith.mulf %old, %ten : f32
    memref.store %new, %y[%i, %i] : memref<2x2xf32>
  }
  linalg.mul ins(%y, %y : memref<2x2xf32>, memref<2x2xf32>) outs(%y : memref<2x2xf32>)
  func.return %y : memref<2x2xf32>
}
"""

DTYPES = {"f32": frit.float32, "f64": frit.float64, "i32": frit.int32, "i64": frit.int64}

Values = tuple[Any, ...]


def view(memory: frit.ShapedArray) -> frit.array:
    return frit.asarray(memory, copy=False)


def write(memory: frit.ShapedArray, result: frit.array) -> Values:
    """Evaluates now, before the interpreter can store into an operand."""
    memoryview(memory).cast("B")[:] = result.astype(memory.element_type).tobytes()
    return ()


def allocate(values: frit.array, memref_type: Any) -> frit.ShapedArray:
    elements = values.astype(DTYPES[str(memref_type.element_type)])
    return frit.ShapedArray.from_array(elements.reshape(memref_type.get_shape()))


@register_impls
class FritFunctions(InterpreterFunctions):
    @impl(memref.AllocOp)
    def run_alloc(self, interpreter: Interpreter, op: memref.AllocOp, args: Values) -> Values:
        return (allocate(frit.zeros(op.memref.type.get_shape()), op.memref.type),)

    @impl(memref.GetGlobalOp)
    def run_get_global(self, interpreter: Interpreter, op: memref.GetGlobalOp, args: Values) -> Values:
        made = interpreter.get_data(FritFunctions, "globals", dict[str, frit.ShapedArray])
        name = op.name_.root_reference.data
        if name not in made:
            declaration: Any = SymbolTable.lookup_symbol(op, op.name_)
            dtype = DTYPES[str(declaration.type.element_type)]
            made[name] = allocate(frit.array(declaration.initial_value.get_values(), dtype), declaration.type)
        return (made[name],)

    @impl(linalg.ops.FillOp)
    def run_fill(self, interpreter: Interpreter, op: linalg.ops.FillOp, args: Values) -> Values:
        scalar, out = args
        return write(out, frit.full(out.shape, scalar.value.data, out.element_type))

    @impl(linalg.ops.TransposeOp)
    def run_transpose(self, interpreter: Interpreter, op: linalg.ops.TransposeOp, args: Values) -> Values:
        a, out = args
        return write(out, view(a).transpose(op.permutation.get_values()))

    @impl(linalg.ops.MatmulOp)
    def run_matmul(self, interpreter: Interpreter, op: linalg.ops.MatmulOp, args: Values) -> Values:
        a, b, out = args
        return write(out, view(out) + view(a) @ view(b))

    @impl(linalg.ops.MulOp)
    def run_mul(self, interpreter: Interpreter, op: linalg.ops.MulOp, args: Values) -> Values:
        a, b, out = args
        return write(out, view(a) * view(b))


def run(program: str, with_frit: bool) -> Any:
    context = Context()
    for dialect in (arith.Arith, builtin.Builtin, func.Func, linalg.Linalg, memref.MemRef, scf.Scf):
        context.load_dialect(dialect)
    interpreter = Interpreter(Parser(context, program).parse_module())
    for functions in (ArithFunctions, FuncFunctions, LinalgFunctions, MemRefFunctions, ScfFunctions):
        interpreter.register_implementations(functions())
    if with_frit:
        interpreter.register_implementations(FritFunctions(), override=True)
    (result,) = interpreter.call_op("main", ())
    return result


if __name__ == "__main__":
    print(f"Frit: {run(PROGRAM, with_frit=True)}")
    print(f"xDSL: {run(PROGRAM, with_frit=False)}")
