// Some optional members are derived from another: a hash of what a comparison compares, or a faster
// `effects`.
//
// A user's adapter may inherit from one of ours, replace `effects`, and still inherit `effects_but_traps`,
// which then disagrees with it. So an inherited member of this kind counts only if the member that it is
// derived from is inherited too. The type of a static member does not show which class declared it, so a
// static one always counts.
#pragma once

#include <type_traits>

#include <regraft/ir/supplies.hpp>

namespace regraft::detail {

template <class Adapter, class Address>
struct declarer : std::type_identity<Adapter> {};
template <class Adapter, class Function, class Owner>
struct declarer<Adapter, Function Owner::*> : std::type_identity<Owner> {};

/// One type for each function.
template <auto Address>
struct member_at {};

/// True also if neither class has exactly one such member. It is no concept, since clang 22 then takes any
/// two members for the same.
template <class Adapter, class Owner, template <class> class Member>
constexpr bool is_same_member() {
  constexpr bool in_adapter = requires { typename Member<Adapter>; };
  constexpr bool in_owner = requires { typename Member<Owner>; };
  if constexpr (in_adapter && in_owner) {
    return std::is_same_v<Member<Adapter>, Member<Owner>>;
  } else {
    return in_adapter == in_owner;
  }
}

/// Whether `Member` is the same in the adapter and in the class that declares the member of type `Address`.
template <class Ir, class Address, template <class> class Member>
inline constexpr bool keeps_member =
    is_same_member<adapter_of<Ir>, typename declarer<adapter_of<Ir>, Address>::type, Member>();

// clang-format off
template <class Adapter> using effects_member = member_at<&Adapter::effects>;
template <class Adapter> using same_header_member = member_at<&Adapter::same_header>;
template <class Adapter> using same_argument_member = member_at<&Adapter::same_argument>;
template <class Adapter> using same_type_member = member_at<&Adapter::same_type>;
template <class Adapter> using same_call_member = member_at<&Adapter::same_call>;
template <class Adapter> using same_operation_member = member_at<&Adapter::same_operation>;
template <class Adapter> using retarget_member = member_at<&Adapter::retarget>;
// clang-format on

template <class Ir>
concept restates_effects = supplies::effects_but_traps<Ir> &&
                           keeps_member<Ir, decltype(&adapter_of<Ir>::effects_but_traps), effects_member>;

/// An `indexed` view reads the whole branch again after any edit of it, and so gains nothing.
template <class Ir>
concept redirects_edges = supplies::redirect_edges<Ir> && !is_indexed_view<Ir> &&
                          keeps_member<Ir, decltype(&adapter_of<Ir>::redirect_edges), retarget_member>;

template <class Ir>
concept hashes_headers =
    supplies::header_hash<Ir> && keeps_member<Ir, decltype(&adapter_of<Ir>::header_hash), same_header_member>;

template <class Ir>
concept hashes_arguments = supplies::argument_hash<Ir> &&
                           keeps_member<Ir, decltype(&adapter_of<Ir>::argument_hash), same_argument_member> &&
                           keeps_member<Ir, decltype(&adapter_of<Ir>::argument_hash), same_type_member>;

template <class Ir>
concept hashes_exactly =
    supplies::exact_hash<Ir> && keeps_member<Ir, decltype(&adapter_of<Ir>::exact_hash), same_call_member> &&
    keeps_member<Ir, decltype(&adapter_of<Ir>::exact_hash), same_operation_member>;

}  // namespace regraft::detail
