// The ops of MLIR's own dialects that are known to be harmless, for both adapters that read MLIR.
//
// This is an allow-list, and names each op in full. An upstream op that is not listed may trap, may read any
// memory, and keeps its constant operands.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <regraft/adapters/detail/mlir_rules/dialects.hpp>

namespace regraft::detail::mlir_rules {

/// When an op may fault once it is lowered. MLIR calls many ops speculatable that do.
enum class trap_rule : std::uint8_t {
  always,
  never,          ///< It is pure, too.
  declared,       ///< As the op's interfaces or its description say.
  elementwise,    ///< Pure. Only on tensors, whose sizes may disagree or be too large to allocate.
  division,       ///< The same, and unless operand 1 is a constant other than 0 and -1.
  static_shapes,  ///< Unless every size and position is static, so that the verifier has checked them.
  cast,           ///< If it claims a size that its operand's type does not show.
  element_read,   ///< A shaped value, then indices: unless they are constants in bounds.
  element_write,  ///< The same, after the element.
  transfer,       ///< Unless the whole vector lies at constant indices in a static tensor.
  affine_map,     ///< If its map divides by anything but a positive constant.
  basis,          ///< If it has a dynamic basis, which it divides by.
  promise,        ///< If it says that its result is `dereferenceable`.
  branch,         ///< The same, and if its condition may be poison.
  counted_loop,   ///< Unless it makes a modest, constant number of trips, each with no loop of its own.
};

/// The effects that MLIR declares for these ops are all that they have, and are over when the op ends.
struct known_ops {
  std::string_view dialect;
  trap_rule traps;
  /// With single spaces between them.
  std::string_view names;
  /// Its verifier or its lowering looks at constant operands.
  bool needs_constants = false;
};

inline constexpr std::array known_op_rows = std::to_array<known_ops>({
    {"affine", trap_rule::never, "yield linearize_index"},
    {"affine", trap_rule::affine_map, "apply min max"},
    {"affine", trap_rule::basis, "delinearize_index"},
    {"affine", trap_rule::branch, "if"},
    {"affine", trap_rule::counted_loop, "for"},
    {"affine", trap_rule::always, "load store vector_load vector_store parallel"},

    {"arith", trap_rule::never, "constant"},
    {"arith", trap_rule::elementwise,
     "addf addi addui_extended andi bitcast cmpf cmpi divf extf extsi extui fptosi fptoui index_cast "
     "index_castui maximumf maxnumf maxsi maxui minimumf minnumf minsi minui mulf muli mulsi_extended "
     "mului_extended negf ori remf scaling_extf scaling_truncf select shli shrsi shrui sitofp subf subi "
     "truncf trunci uitofp xori"},
    {"arith", trap_rule::division, "ceildivsi ceildivui divsi divui floordivsi remsi remui"},

    {"bufferization", trap_rule::always,
     "alloc_tensor clone materialize_in_destination to_buffer to_memref to_tensor"},
    {"builtin", trap_rule::never, "unrealized_conversion_cast"},
    {"cf", trap_rule::never, "br cond_br switch"},
    {"cf", trap_rule::declared, "assert"},

    {"complex", trap_rule::never,
     "abs add angle atan2 bitcast conj constant cos create div eq exp expm1 im log log1p mul neg neq pow "
     "powi "
     "re rsqrt sign sin sqrt sub tan tanh"},

    {"func", trap_rule::never, "constant return"},
    {"func", trap_rule::always, "call call_indirect"},

    {"gpu", trap_rule::never,
     "block_dim block_id cluster_block_id cluster_dim cluster_dim_blocks cluster_id global_id grid_dim "
     "lane_id "
     "num_subgroups subgroup_id subgroup_size thread_id"},

    {"index", trap_rule::never,
     "add and bool.constant casts castu cmp constant maxs maxu mins minu mul or shl shrs shru sizeof sub "
     "xor"},
    {"index", trap_rule::division, "ceildivs ceildivu divs divu floordivs rems remu"},

    {"linalg", trap_rule::never, "index yield"},
    {"linalg", trap_rule::static_shapes,
     "abs add batch_matmul batch_matvec batch_mmt4d batch_reduce_matmul batch_vecmat broadcast ceil contract "
     "conv_1d conv_1d_ncw_fcw conv_1d_nwc_wcf conv_2d conv_2d_nchw_fchw conv_2d_nchw_fchw_q "
     "conv_2d_ngchw_fgchw conv_2d_ngchw_gfchw conv_2d_ngchw_gfchw_q conv_2d_nhwc_fhwc conv_2d_nhwc_fhwc_q "
     "conv_2d_nhwc_hwcf conv_2d_nhwc_hwcf_q conv_2d_nhwgc_gfhwc conv_2d_nhwgc_gfhwc_q conv_3d "
     "conv_3d_ncdhw_fcdhw conv_3d_ndhwc_dhwcf conv_3d_ndhwc_dhwcf_q copy depthwise_conv_1d_ncw_cw "
     "depthwise_conv_1d_nwc_wc depthwise_conv_1d_nwc_wcm depthwise_conv_2d_nchw_chw "
     "depthwise_conv_2d_nhwc_hwc "
     "depthwise_conv_2d_nhwc_hwc_q depthwise_conv_2d_nhwc_hwcm depthwise_conv_2d_nhwc_hwcm_q "
     "depthwise_conv_3d_ncdhw_cdhw depthwise_conv_3d_ndhwc_dhwc depthwise_conv_3d_ndhwc_dhwcm div "
     "div_unsigned "
     "dot elementwise erf exp fill fill_rng_2d floor generic log map matmul matvec max min mmt4d mul negf "
     "pooling_nchw_max pooling_nchw_sum pooling_ncw_max pooling_ncw_sum pooling_ndhwc_max pooling_ndhwc_min "
     "pooling_ndhwc_sum pooling_nhwc_max pooling_nhwc_max_unsigned pooling_nhwc_min "
     "pooling_nhwc_min_unsigned "
     "pooling_nhwc_sum pooling_nwc_max pooling_nwc_max_unsigned pooling_nwc_min pooling_nwc_min_unsigned "
     "pooling_nwc_sum powf quantized_batch_matmul quantized_matmul reciprocal reduce round rsqrt select sqrt "
     "square sub tanh transpose vecmat"},
    {"linalg", trap_rule::static_shapes, "pack unpack", true},
    {"linalg", trap_rule::always, "softmax"},

    {"llvm", trap_rule::never,
     "add addrspacecast and ashr bitcast br cond_br extractelement extractvalue fadd fcmp fdiv fmul fneg "
     "fpext "
     "fptosi fptoui fptrunc freeze frem fsub getelementptr icmp insertelement insertvalue lshr mul or "
     "ptrtoint "
     "return select sext shl shufflevector sitofp sub switch trunc uitofp xor zext blockaddress "
     "dso_local_equivalent mlir.addressof mlir.constant mlir.poison mlir.undef mlir.zero intr.abs intr.acos "
     "intr.asin intr.atan intr.atan2 intr.bitreverse intr.bswap intr.ceil intr.copysign intr.cos intr.cosh "
     "intr.ctlz intr.ctpop intr.cttz intr.exp intr.exp10 intr.exp2 intr.fabs intr.floor intr.fma "
     "intr.fmuladd "
     "intr.frexp intr.fshl intr.fshr intr.get.active.lane.mask intr.is.fpclass intr.ldexp intr.llrint "
     "intr.llround intr.log intr.log10 intr.log2 intr.lrint intr.lround intr.maximum intr.maxnum "
     "intr.minimum "
     "intr.minnum intr.nearbyint intr.pow intr.powi intr.ptrmask intr.rint intr.round intr.roundeven "
     "intr.sadd.sat intr.sadd.with.overflow intr.scmp intr.sin intr.sincos intr.sinh intr.smax intr.smin "
     "intr.smul.with.overflow intr.sqrt intr.sshl.sat intr.ssub.sat intr.ssub.with.overflow intr.stepvector "
     "intr.tan intr.tanh intr.trunc intr.uadd.sat intr.uadd.with.overflow intr.ucmp intr.umax intr.umin "
     "intr.umul.with.overflow intr.ushl.sat intr.usub.sat intr.usub.with.overflow intr.vector.deinterleave2 "
     "intr.vector.interleave2 intr.vector.reduce.add intr.vector.reduce.and intr.vector.reduce.fadd "
     "intr.vector.reduce.fmax intr.vector.reduce.fmaximum intr.vector.reduce.fmin "
     "intr.vector.reduce.fminimum "
     "intr.vector.reduce.fmul intr.vector.reduce.mul intr.vector.reduce.or intr.vector.reduce.smax "
     "intr.vector.reduce.smin intr.vector.reduce.umax intr.vector.reduce.umin intr.vector.reduce.xor"},
    {"llvm", trap_rule::never, "intr.expect intr.expect.with.probability intr.threadlocal.address", true},
    {"llvm", trap_rule::division, "sdiv srem udiv urem"},
    {"llvm", trap_rule::promise, "inttoptr"},
    {"llvm", trap_rule::always, "atomicrmw call cmpxchg fence load store unreachable"},
    {"llvm", trap_rule::always,
     "alloca intr.memcpy intr.memcpy.inline intr.memmove intr.memset intr.memset.inline", true},

    {"math", trap_rule::elementwise,
     "absf absi acos acosh asin asinh atan atan2 atanh cbrt ceil clampf copysign cos cosh ctlz ctpop cttz "
     "erf "
     "erfc exp exp2 expm1 floor fma fpowi isfinite isinf isnan isnormal log log10 log1p log2 powf round "
     "roundeven rsqrt sin sincos sinh sqrt tan tanh trunc"},
    {"math", trap_rule::always, "ipowi"},

    {"memref", trap_rule::never,
     "alloca_scope.return extract_aligned_pointer_as_index extract_strided_metadata get_global "
     "memory_space_cast rank reinterpret_cast transpose view"},
    {"memref", trap_rule::static_shapes, "collapse_shape expand_shape subview"},
    {"memref", trap_rule::cast, "cast"},
    {"memref", trap_rule::declared, "dim"},
    {"memref", trap_rule::element_read, "load"},
    {"memref", trap_rule::always,
     "alloc alloca alloca_scope assume_alignment copy dealloc distinct_objects prefetch realloc reshape "
     "store"},

    {"quant", trap_rule::elementwise, "dcast qcast scast"},

    {"scf", trap_rule::never, "condition reduce.return yield"},
    {"scf", trap_rule::branch, "if"},
    {"scf", trap_rule::counted_loop, "for"},
    {"scf", trap_rule::declared, "forall.in_parallel"},
    {"scf", trap_rule::always, "execute_region forall index_switch parallel reduce while"},

    {"shape", trap_rule::never, "const_shape const_size const_witness rank shape_of"},

    {"spirv", trap_rule::never,
     "BitwiseAnd BitwiseOr BitwiseXor FAdd FDiv FMul FNegate FSub IAdd IEqual IMul INotEqual ISub LogicalAnd "
     "LogicalNot LogicalOr Not SGreaterThan SGreaterThanEqual SLessThan SLessThanEqual SNegate Select "
     "UGreaterThan UGreaterThanEqual ULessThan ULessThanEqual"},

    {"tensor", trap_rule::never, "from_elements rank yield"},
    {"tensor", trap_rule::static_shapes,
     "bitcast collapse_shape concat empty expand_shape extract_slice insert_slice pad splat"},
    {"tensor", trap_rule::cast, "cast"},
    {"tensor", trap_rule::declared, "dim"},
    {"tensor", trap_rule::element_read, "extract"},
    {"tensor", trap_rule::element_write, "insert"},
    {"tensor", trap_rule::always, "gather generate parallel_insert_slice reshape scatter"},

    {"tosa", trap_rule::never, "const const_shape yield", true},
    {"tosa", trap_rule::static_shapes,
     "abs add argmax arithmetic_right_shift avg_pool2d bitwise_and bitwise_not bitwise_or bitwise_xor cast "
     "ceil "
     "clamp clz concat conv2d conv3d cos depthwise_conv2d equal erf exp floor greater greater_equal identity "
     "log "
     "logical_and logical_left_shift logical_not logical_or logical_right_shift logical_xor matmul "
     "max_pool2d "
     "maximum minimum mul negate pad pow reciprocal reduce_all reduce_any reduce_max reduce_min "
     "reduce_product "
     "reduce_sum reshape reverse rsqrt select sigmoid sin sub tanh tile transpose",
     true},
    {"tosa", trap_rule::always,
     "apply_scale cast_from_block_scaled cast_to_block_scaled cond_if fft2d gather intdiv "
     "matmul_t_block_scaled rescale resize rfft2d scatter slice table transpose_conv2d while_loop",
     true},
    {"tosa", trap_rule::always,
     "add_shape concat_shape dim div_ceil_shape div_floor_shape exp2_shape log2_ceil_shape log2_floor_shape "
     "max_shape min_shape mod_shape mul_shape slice_shape sub_shape",
     true},

    {"ub", trap_rule::never, "poison"},

    {"vector", trap_rule::never,
     "bitcast broadcast constant_mask contract create_mask deinterleave extract_strided_slice fma "
     "from_elements "
     "insert_strided_slice interleave multi_reduction outerproduct reduction scan shape_cast shuffle step "
     "to_elements transpose type_cast vscale yield"},
    {"vector", trap_rule::static_shapes, "extract insert", true},
    {"vector", trap_rule::transfer, "transfer_read transfer_write"},
    {"vector", trap_rule::always,
     "compressstore expandload gather load mask maskedload maskedstore print scatter store"},

    {"xegpu", trap_rule::never, "create_nd_tdesc update_nd_offset", true},
});

/// The most elements of a tensor, or trips of a loop, that are spent where the program would have spent none.
/// A guard may be there to keep it from running out of memory or time.
inline constexpr std::uint64_t modest = std::uint64_t{1} << 20U;

/// They give poison only if they are given some, or have a flag such as `nsw` or `nnan`.
inline constexpr std::string_view poison_free_ops =
    "arith.addi arith.andi arith.cmpf arith.cmpi arith.constant arith.extsi arith.extui arith.index_cast "
    "arith.maxsi arith.maxui arith.minsi arith.minui arith.muli arith.ori arith.remsi arith.remui "
    "arith.select "
    "arith.subi arith.xori index.add index.bool.constant index.cmp index.constant index.mul index.sub";

/// Null for an op that is not listed.
constexpr const known_ops* find_known_op(std::string_view name) { return find_row(known_op_rows, name); }

/// MLIR 20 has the second name.
constexpr bool is_to_buffer(std::string_view name) {
  return name == "bufferization.to_buffer" || name == "bufferization.to_memref";
}

/// They tie a tensor to memory. Once it is bufferized, what is read from a variable is the variable itself.
inline constexpr std::string_view tensor_bridges =
    "bufferization.dealloc_tensor bufferization.to_buffer bufferization.to_memref bufferization.to_tensor "
    "ml_program.global_load tosa.variable.read tosa.variable_read";

/// To return such a tensor does not count as reading it, so bufferization still writes to it in place.
constexpr bool may_give_undefined_tensor(std::string_view name) {
  return name == "tensor.empty" || name == "bufferization.alloc_tensor";
}

/// For an op with regions. Bufferization takes the body of an `affine.for`, an `scf.parallel` or a `linalg`
/// op to run once, and writes in place there to a tensor from outside.
constexpr bool may_repeat_unseen(std::string_view name) {
  constexpr std::string_view harmless =
      "affine.if builtin.module func.func memref.alloca_scope scf.execute_region scf.for scf.forall "
      "scf.forall.in_parallel scf.if scf.index_switch scf.while shape.assuming tosa.cond_if tosa.while_loop "
      "vector.mask";
  return is_upstream(dialect_of(name)) && !has_word(harmless, name);
}

/// They are not listed, since their work may outlast them, but their sizes and arguments may be any values.
inline constexpr std::string_view launches = "gpu.launch gpu.launch_func";

/// Whether the op's constant operands must stay constants.
constexpr bool needs_constants(std::string_view name) {
  const known_ops* const row = find_known_op(name);
  return row != nullptr ? row->needs_constants : is_upstream(dialect_of(name)) && !has_word(launches, name);
}

}  // namespace regraft::detail::mlir_rules
