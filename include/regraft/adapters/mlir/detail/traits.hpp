// Asks an MLIR op for a trait, whichever compiler built MLIR, or for an interface.
#pragma once

#include <array>
#include <concepts>
#include <string>

#include <llvm/Support/TypeName.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/OpDefinition.h>
#include <mlir/IR/OperationSupport.h>
#include <mlir/Support/TypeID.h>

namespace regraft::detail {

/// MLIR identifies a trait by the name of an instance of its template, which clang and g++ spell differently.
/// The linker merges the two identities unless symbols are hidden. Then `hasTrait` is false for every op that
/// the other compiler built.
class mlir_trait_spellings : mlir::detail::FallbackTypeIDResolver {
 public:
  explicit mlir_trait_spellings(const std::string& trait)
      : names_{trait + "<Empty>", trait + "<mlir::TypeID::get<" + trait + ">()::Empty>"} {}

  [[nodiscard]] bool is_trait_of(mlir::OperationName name) const {
    return name.hasTrait(identities_[0]) || name.hasTrait(identities_[1]);
  }

 private:
  std::array<std::string, 2> names_;
  std::array<mlir::TypeID, 2> identities_{registerImplicitTypeID(names_[0]),
                                          registerImplicitTypeID(names_[1])};
};

/// Use this, and none of MLIR's inline functions that call `hasTrait`, such as `m_Constant`.
template <template <class> class Trait>
bool has_trait(mlir::OperationName name) {
  // Never destroyed: MLIR's registry keeps the names that it is given, without a copy.
  static const auto* const spellings =
      new mlir_trait_spellings{llvm::getTypeName<Trait<void>>().rsplit('<').first.str()};
  return name.hasTrait<Trait>() || spellings->is_trait_of(name);
}

/// What `isa<Interface>` says of every op of this name. That asks the op's dialect too.
template <std::derived_from<mlir::OpState> Interface>
bool has_interface(mlir::OperationName name) {
  mlir::Dialect* const dialect = name.getDialect();
  return name.hasInterface<Interface>() ||
         (dialect != nullptr && dialect->getRegisteredInterfaceForOp<Interface>(name) != nullptr);
}

}  // namespace regraft::detail
