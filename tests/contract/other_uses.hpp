// What members.sh needs to give an adapter a member's name in a form that is not that member.
#pragma once

#include <functional>
#include <type_traits>
#include <vector>

#include <regraft/ir/indexed.hpp>

#include "tutorial/adapter.hpp"

namespace other_uses {

/// Converts to and from anything, so that a mere trial call would take it for the right type.
struct anything {
  template <class From>
  anything(From&&);  // NOLINT(bugprone-forwarding-reference-overload)
  template <class To>
  operator To() const;
};

template <class Signature>
struct vary;

template <class Result, class... Parameters>
struct vary<Result(Parameters...)> {
  template <class>
  using any_parameter = anything;

  using same = Result(Parameters...);
  using as_const = Result(const Parameters&...) const noexcept;
  using other_result = anything(Parameters...);
  using other_parameters = Result(any_parameter<Parameters>...);
  using more_parameters = Result(Parameters..., int);
};

}  // namespace other_uses
