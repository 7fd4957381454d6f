#ifndef KYBOS_LIB_IMPORT_FUSEDMULTIPLYADD_H
#define KYBOS_LIB_IMPORT_FUSEDMULTIPLYADD_H

#include "kybos/Library/Expr.h"

namespace kybos::ir {

/// The set bits of an i64.
Expr countOnes(Expr word);
/// 64 for an i64 that is zero.
Expr countLeadingZeros(Expr word);

/// a * b + c in f32 or f64, rounded once.
Expr fusedMultiplyAdd(Expr a, Expr b, Expr c);

} // namespace kybos::ir

#endif // KYBOS_LIB_IMPORT_FUSEDMULTIPLYADD_H
