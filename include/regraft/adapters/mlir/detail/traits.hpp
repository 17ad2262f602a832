// Asks an MLIR op for a trait, whichever compiler built MLIR.
#pragma once

#include <array>
#include <string>

#include <llvm/Support/TypeName.h>
#include <mlir/IR/OperationSupport.h>
#include <mlir/Support/TypeID.h>

namespace regraft::detail {

/// MLIR identifies a trait by the name of an instance of its template, which clang and g++ spell differently.
/// The linker merges the two identities unless symbols are hidden. Then `hasTrait` is false for every op that
/// the other compiler built.
struct mlir_trait_spellings : mlir::detail::FallbackTypeIDResolver {
  /// Takes the name of the instance for `void`.
  static std::array<mlir::TypeID, 2> identities(llvm::StringRef instance) {
    const std::string trait = instance.rsplit('<').first.str();
    return {registerImplicitTypeID(trait + "<Empty>"),
            registerImplicitTypeID(trait + "<mlir::TypeID::get<" + trait + ">()::Empty>")};
  }
};

/// Use this, and none of MLIR's inline functions that call `hasTrait`, such as `m_Constant`.
template <template <class> class Trait>
bool has_trait(mlir::OperationName name) {
  static const auto spelled = mlir_trait_spellings::identities(llvm::getTypeName<Trait<void>>());
  return name.hasTrait<Trait>() || name.hasTrait(spelled[0]) || name.hasTrait(spelled[1]);
}

}  // namespace regraft::detail
