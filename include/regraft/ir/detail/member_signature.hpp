// Tells an adapter's member function from anything else of the same name, without calling it.
#pragma once

#include <concepts>
#include <type_traits>

#include <regraft/ir/readable.hpp>

namespace regraft {

template <readable_ir Ir>
class indexed;

namespace detail {

template <class Ir>
struct adapter_under : std::type_identity<Ir> {};
template <readable_ir Ir>
struct adapter_under<indexed<Ir>> : adapter_under<Ir> {};

/// The adapter under any `indexed` views. A view is taken to have each member that its adapter has, so a
/// missing forward is a compile error where the member is called.
template <class Ir>
using adapter_of = typename adapter_under<Ir>::type;

template <class Ir>
inline constexpr bool is_indexed_view = !std::same_as<adapter_of<Ir>, Ir>;

template <class Parameter>
using by_value = std::conditional_t<std::same_as<Parameter, const std::remove_cvref_t<Parameter>&>,
                                    std::remove_cvref_t<Parameter>, Parameter>;

template <class Adapter, class Result, class... Parameters>
std::type_identity<Result(by_value<Parameters>...)> signature_of(Result (*)(Parameters...));
template <class Adapter, class Result, class Owner, class... Parameters>
std::type_identity<Result(by_value<Parameters>...)> signature_of(Result (Owner::*)(Parameters...) const);
template <class Adapter, class Result, class Owner, class... Parameters>
  requires(!std::is_const_v<Adapter>)
std::type_identity<Result(by_value<Parameters>...)> signature_of(Result (Owner::*)(Parameters...));

/// `Address` is the type of `&adapter::name`. A template has no such type, so its body is never looked at. A
/// trial call, or a cast to the wanted type, would compile that body to deduce its result.
template <class Ir, class Address, class Signature>
inline constexpr bool has_signature = requires(Address address) {
  { detail::signature_of<adapter_of<Ir>>(address) } -> std::same_as<std::type_identity<Signature>>;
};

}  // namespace detail
}  // namespace regraft
