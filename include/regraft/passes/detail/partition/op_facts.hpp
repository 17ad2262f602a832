// What the choice of a back end asks about ops and values. The host answers if it can, and else the adapter.
#pragma once

#include <algorithm>
#include <concepts>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>

#include <regraft/ir/attribute_contents.hpp>
#include <regraft/passes/detail/reporting.hpp>

namespace regraft::passes::detail {

template <class Host>
concept host_knows_types = requires(Host& tool, value_t<ir_t<Host>> value) {
  { tool.element_type_of(value) } -> std::convertible_to<std::optional<std::string>>;
};

template <class Host>
concept host_knows_attributes = requires(Host& tool, op_t<ir_t<Host>> op, std::string_view name) {
  { tool.attribute_value(op, name) } -> std::convertible_to<std::optional<attribute_contents>>;
};

template <class Host>
concept host_knows_quantizers = requires(Host& tool, op_t<ir_t<Host>> op) {
  { tool.quantizes(op) } -> std::convertible_to<bool>;
  { tool.dequantizes(op) } -> std::convertible_to<bool>;
};

template <host Host>
class op_facts {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using value = value_t<ir_type>;
  using traits = ir_traits<ir_type>;

 public:
  explicit op_facts(Host& tool) : tool_(tool) {}

  [[nodiscard]] ir_type& ir() const { return tool_.ir(); }

  [[nodiscard]] std::optional<std::string> element_type(value v) const {
    if constexpr (host_knows_types<Host>) {
      return tool_.element_type_of(v);
    } else {
      return traits::element_type_of(ir(), v);
    }
  }

  /// True unless the host knows that no value can have it.
  [[nodiscard]] bool is_element_type(std::string_view name) const {
    if constexpr (requires { tool_.is_element_type(name); }) {
      return tool_.is_element_type(name);
    } else {
      return true;
    }
  }

  [[nodiscard]] bool has_static_shape(value v) const {
    if constexpr (requires { tool_.has_static_shape(v); }) {
      return tool_.has_static_shape(v);
    } else {
      // To the adapter a scalar has no shape, but it has a size.
      return traits::has_static_shape(ir(), v) ||
             (!traits::has_rank(ir(), v) && traits::size_in_bytes(ir(), v, {}).value_or(0) > 0);
    }
  }

  [[nodiscard]] std::optional<attribute_contents> attribute(op o, std::string_view name) const {
    if constexpr (host_knows_attributes<Host>) {
      return tool_.attribute_value(o, name);
    } else {
      return traits::attribute_value(ir(), o, name);
    }
  }

  /// Empty for an argument and for an ambient value.
  [[nodiscard]] std::optional<op> producer(value v) const {
    return traits::is_ambient(ir(), v) ? std::nullopt : std::optional<op>{ir().defining_op(v)};
  }

  [[nodiscard]] bool is_weight(value v) const { return !producer(v) && traits::holds_constant(ir(), v); }

  /// A weight, or the result of a constant.
  [[nodiscard]] bool is_constant(value v) const {
    const std::optional<op> maker = producer(v);
    return maker ? traits::is_constant(ir(), *maker) : traits::holds_constant(ir(), v);
  }

  // The first operand of a quantizer is its data. The others, such as the scale, are its parameters.

  [[nodiscard]] bool quantizes(op o) const {
    if constexpr (host_knows_quantizers<Host>) {
      return tool_.quantizes(o) && data_of(o);
    } else {
      return false;
    }
  }

  [[nodiscard]] bool dequantizes(op o) const {
    if constexpr (host_knows_quantizers<Host>) {
      return tool_.dequantizes(o) && data_of(o);
    } else {
      return false;
    }
  }

  [[nodiscard]] bool is_quantizer(op o) const { return quantizes(o) || dequantizes(o); }

  [[nodiscard]] std::optional<value> data_of(op quantizer) const {
    auto&& operands = ir().operands(quantizer);
    if (regraft::detail::is_empty(operands)) return std::nullopt;
    return *std::begin(operands);
  }

  [[nodiscard]] bool has_constant_parameters(op quantizer) const {
    const auto operands = regraft::to_vector<value>(ir().operands(quantizer));
    return std::all_of(operands.begin() + 1, operands.end(), [&](value v) { return is_constant(v); });
  }

 private:
  Host& tool_;
};

}  // namespace regraft::passes::detail
