// Some optional members only restate another: a hash of what a comparison compares, or a faster `effects`.
//
// An adapter that derives from one of ours may replace the other and inherit the restatement, which then no
// longer fits. So an inherited restatement counts only if what it restates is inherited with it. A static one
// does not show where it was declared, and always counts.
#pragma once

#include <concepts>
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

template <class Adapter, template <class> class Member>
concept has_one = requires { typename Member<Adapter>; };

/// Whether `Member` is the same in the adapter and in the class that declares the member of type `Address`.
template <class Ir, class Address, template <class> class Member,
          class Owner = typename declarer<adapter_of<Ir>, Address>::type>
concept keeps_member = (!has_one<adapter_of<Ir>, Member> && !has_one<Owner, Member>) ||
                       std::same_as<Member<adapter_of<Ir>>, Member<Owner>>;

// clang-format off
template <class Adapter> using effects_member = member_at<&Adapter::effects>;
template <class Adapter> using same_header_member = member_at<&Adapter::same_header>;
template <class Adapter> using same_argument_member = member_at<&Adapter::same_argument>;
template <class Adapter> using same_type_member = member_at<&Adapter::same_type>;
template <class Adapter> using same_call_member = member_at<&Adapter::same_call>;
template <class Adapter> using same_operation_member = member_at<&Adapter::same_operation>;
// clang-format on

template <class Ir>
concept restates_effects = supplies::effects_but_traps<Ir> &&
                           keeps_member<Ir, decltype(&adapter_of<Ir>::effects_but_traps), effects_member>;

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
