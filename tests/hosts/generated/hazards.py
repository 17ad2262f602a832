"""Ops that fault once lowered, unless a guard has checked their operands.

Each text defines the i32 `%r`. It may use the parameters in `programs.PARAMETERS` and these constants: `%c0` and
`%c1` (index) and `%one` (i32).
"""

T4 = "tensor<4xi32>"
TN = "tensor<?xi32>"
M4 = "memref<4xi32>"
V2 = "vector<2xi32>"
EACH = "affine_map<(i) -> (i)>"


def from_index(op: str) -> str:
    """Ends a text whose last op gives an index."""
    return f"%q = {op}\n%r = arith.index_cast %q : index to i32"


def from_tensor(op: str, kind: str = TN) -> str:
    """Ends a text whose last op gives a tensor."""
    return f"%q = {op}\n%r = tensor.extract %q[%c1] : {kind}"


def from_vector(op: str) -> str:
    """Ends a text whose last op gives a vector."""
    return f"%q = {op}\n%r = vector.reduction <add>, %q : {V2} into i32"


def affine(op: str, results: str) -> str:
    return from_index(f"affine.{op} affine_map<()[a, b] -> ({results})>()[%trips, %divisor]")


def elementwise(inputs: str, kind: str, body: str) -> str:
    """A `linalg.generic` whose first input gives the loop's bound."""
    return from_tensor(
        f'linalg.generic {{indexing_maps = [{EACH}, {EACH}], iterator_types = ["parallel"]}}'
        f" ins({inputs} : {kind}) outs(%e : {kind}) {{\n^body(%in: i32, %out: i32):\n{body}\n}} -> {kind}",
        kind,
    )


FILLED = f"linalg.fill ins(%one : i32) outs(%e : {TN}) -> {TN}"
EMPTY = f"%e = tensor.empty() : {T4}\n"
SHORT = f"%e = tensor.empty(%trips) : {TN}\n"
DIVISORS = f"%ds = tensor.splat %int_divisor : {T4}\n"
LANES = f"%ones = vector.broadcast %one : i32 to {V2}\n%mask = vector.constant_mask [2] : vector<2xi1>\n"
PLACES = LANES + "%places = vector.broadcast %place : index to vector<2xindex>\n"
SLICE = f"%s = tensor.extract_slice %table[0] [2] [1] : {T4} to tensor<2xi32>\n"

DIVISIONS: dict[str, str] = {
    **{
        op: f"%r = {op} %numerator, %int_divisor : i32"
        for op in (
            *(
                f"arith.{name}"
                for name in ("divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi")
            ),
            *(f"llvm.{name}" for name in ("sdiv", "udiv", "srem", "urem")),
        )
    },
    **{
        f"index.{name}": from_index(f"index.{name} %trips, %divisor")
        for name in ("divs", "divu", "rems", "remu", "ceildivs", "ceildivu", "floordivs")
    },
    **{
        f"{op} that overflows": f"%m = arith.subi %int_divisor, %one : i32\n%r = {op} %numerator, %m : i32"
        for op in ("arith.divsi", "arith.remsi", "arith.floordivsi", "llvm.sdiv")
    },
    "arith.divsi of vectors": f"%ns = vector.broadcast %numerator : i32 to {V2}\n"
    f"%ds = vector.broadcast %int_divisor : i32 to {V2}\n" + from_vector(f"arith.divsi %ns, %ds : {V2}"),
    "arith.remui of tensors": DIVISORS + from_tensor(f"arith.remui %table, %ds : {T4}", T4),
    "tosa.intdiv": DIVISORS + from_tensor(f"tosa.intdiv %table, %ds : ({T4}, {T4}) -> {T4}", T4),
    "linalg.div": DIVISORS
    + EMPTY
    + from_tensor(f"linalg.div ins(%table, %ds : {T4}, {T4}) outs(%e : {T4}) -> {T4}", T4),
    "a division in linalg.generic": EMPTY
    + elementwise("%table", T4, "%v = arith.divsi %in, %int_divisor : i32\nlinalg.yield %v : i32"),
    "a division in tensor.generate": from_tensor(
        "tensor.generate {\n^body(%i: index):\n%v = arith.divui %numerator, %int_divisor : i32\n"
        f"tensor.yield %v : i32\n}} : {T4}",
        T4,
    ),
    "affine.apply with floordiv": affine("apply", "a floordiv b"),
    "affine.apply with ceildiv": affine("apply", "a ceildiv b + 1"),
    "affine.apply with mod": affine("apply", "a mod b"),
    "affine.min": affine("min", "a floordiv b, 9"),
    "affine.max": affine("max", "0, a mod b"),
    "affine.delinearize_index": "%p:2 = affine.delinearize_index %trips into (%divisor) : index, index\n"
    + from_index("arith.addi %p#0, %p#1 : index"),
    "a division in the bound of affine.for": "%r = affine.for %i = 0 to affine_map<()[a, b] -> (a ceildiv b)>()"
    "[%trips, %divisor] iter_args(%s = %one) -> i32 {\n%v = arith.addi %s, %s : i32\naffine.yield %v : i32\n}",
    "a division in the set of affine.if": "%r = affine.if affine_set<()[a, b] : (a floordiv b - 1 >= 0)>()"
    "[%trips, %divisor] -> i32 {\naffine.yield %one : i32\n} else {\naffine.yield %numerator : i32\n}",
}

TENSORS: dict[str, str] = {
    "tensor.extract": f"%r = tensor.extract %table[%place] : {T4}",
    "tensor.insert": from_tensor(f"tensor.insert %one into %table[%place] : {T4}", T4),
    "tensor.extract_slice at an offset": from_tensor(
        f"tensor.extract_slice %table[%place] [2] [1] : {T4} to tensor<2xi32>", "tensor<2xi32>"
    ),
    "tensor.extract_slice with a stride": from_tensor(
        f"tensor.extract_slice %table[0] [2] [%place] : {T4} to tensor<2xi32>", "tensor<2xi32>"
    ),
    "tensor.extract_slice of a size": f"%e = tensor.extract_slice %table[0] [%size] [1] : {T4} to {TN}\n"
    + from_tensor(FILLED),
    "tensor.insert_slice": SLICE
    + from_tensor(f"tensor.insert_slice %s into %table[%place] [2] [1] : tensor<2xi32> into {T4}", T4),
    "tensor.pad": from_tensor(
        f"tensor.pad %table low[%place] high[0] {{\n^body(%i: index):\ntensor.yield %one : i32\n}} : {T4} to {TN}"
    ),
    "tensor.empty": f"%e = tensor.empty(%size) : {TN}\n" + from_tensor(FILLED),
    "bufferization.alloc_tensor": f"%e = bufferization.alloc_tensor(%size) : {TN}\n" + from_tensor(FILLED),
    "tensor.splat": from_tensor(f"tensor.splat %one[%size] : {TN}"),
    "tensor.generate": from_tensor(
        f"tensor.generate %size {{\n^body(%i: index):\ntensor.yield %one : i32\n}} : {TN}"
    ),
    "tensor.dim": f"%s = tensor.expand_shape %table [[0, 1]] output_shape [2, 2] : {T4} into tensor<2x2xi32>\n"
    + from_index("tensor.dim %s, %place : tensor<2x2xi32>"),
    "tensor.extract in linalg.generic": EMPTY
    + elementwise("%table", T4, f"%v = tensor.extract %table[%place] : {T4}\nlinalg.yield %v : i32"),
    "linalg.generic on unequal sizes": SHORT + elementwise("%long", TN, "linalg.yield %in : i32"),
    "linalg.copy on unequal sizes": SHORT
    + from_tensor(f"linalg.copy ins(%long : {TN}) outs(%e : {TN}) -> {TN}"),
    "linalg.add on unequal sizes": SHORT
    + from_tensor(f"linalg.add ins(%long, %long : {TN}, {TN}) outs(%e : {TN}) -> {TN}"),
    "arith.addi on unequal sizes": f"%s = tensor.splat %one[%trips] : {TN}\n"
    + from_tensor(f"arith.addi %long, %s : {TN}"),
    "vector.transfer_read of a tensor": from_vector(
        f"vector.transfer_read %table[%place], %one {{in_bounds = [true]}} : {T4}, {V2}"
    ),
    "vector.transfer_write to a tensor": LANES
    + from_tensor(f"vector.transfer_write %ones, %table[%place] {{in_bounds = [true]}} : {V2}, {T4}", T4),
}

MEMORY: dict[str, str] = {
    "memref.load": f"%r = memref.load %cells[%place] : {M4}",
    "affine.load": f"%r = affine.load %cells[symbol(%place)] : {M4}",
    "memref.subview": f"%s = memref.subview %cells[%place] [1] [1] : {M4} to memref<1xi32, strided<[1], offset: ?>>\n"
    "%r = memref.load %s[%c0] : memref<1xi32, strided<[1], offset: ?>>",
    "memref.alloc": "%s = memref.alloc(%size) : memref<?xi32>\nlinalg.fill ins(%one : i32) outs(%s : memref<?xi32>)\n"
    "%r = memref.load %s[%c1] : memref<?xi32>",
    "memref.alloca": "%s = memref.alloca(%size) : memref<?xi32>\nmemref.store %one, %s[%c1] : memref<?xi32>\n"
    "%r = memref.load %s[%c1] : memref<?xi32>",
    "memref.dim": f"%s = memref.cast %cells : {M4} to memref<*xi32>\n%axis = arith.subi %place, %c1 : index\n"
    + from_index("memref.dim %s, %axis : memref<*xi32>"),
    "vector.load": from_vector(f"vector.load %cells[%place] : {M4}, {V2}"),
    "vector.transfer_read": from_vector(
        f"vector.transfer_read %cells[%place], %one {{in_bounds = [true]}} : {M4}, {V2}"
    ),
    "vector.maskedload": LANES
    + from_vector(f"vector.maskedload %cells[%place], %mask, %ones : {M4}, vector<2xi1>, {V2} into {V2}"),
    "vector.expandload": LANES
    + from_vector(f"vector.expandload %cells[%place], %mask, %ones : {M4}, vector<2xi1>, {V2} into {V2}"),
    "vector.gather": PLACES
    + from_vector(
        f"vector.gather %cells[%c0] [%places], %mask, %ones : {M4}, vector<2xindex>, vector<2xi1>, {V2} into {V2}"
    ),
    "vector.gather of a tensor": PLACES
    + from_vector(
        f"vector.gather %table[%c0] [%places], %mask, %ones : {T4}, vector<2xindex>, vector<2xi1>, {V2} into {V2}"
    ),
    "llvm.load": f"%base = memref.extract_aligned_pointer_as_index %cells : {M4} -> index\n"
    "%address = arith.index_cast %base : index to i64\n%p = llvm.inttoptr %address : i64 to !llvm.ptr\n"
    "%offset = arith.index_cast %place : index to i64\n"
    "%at = llvm.getelementptr %p[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i32\n%r = llvm.load %at : !llvm.ptr -> i32",
}

# These do not fault. Out of their guard, they let the optimiser take the guard for true.
ASSUMPTIONS: dict[str, str] = {
    "memref.assume_alignment": f"%s = memref.assume_alignment %aligned, 64 : {M4}\n%r = memref.load %s[%c0] : {M4}",
    "llvm.intr.assume": "llvm.intr.assume %ok : i1\n%r = arith.addi %numerator, %one : i32",
}

HAZARDS: dict[str, str] = DIVISIONS | TENSORS | MEMORY | ASSUMPTIONS
