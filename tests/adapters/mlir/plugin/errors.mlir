// A pass that cannot run as asked says why.
// FAILS: yes
// PIPELINE: regraft-outline{opz=scf.for} => UNKNOWN
// PIPELINE: regraft-partition{max-ops=few} => NUMBER
// PIPELINE: func.func(regraft-outline) => NESTED
// PIPELINE: regraft-outline{call-op=arith.addi} => NOCALL
// PIPELINE: regraft-outline{call-op=func.kall} => TYPO
// PIPELINE: regraft-outline{callee-attr=func} => ATTRIBUTE
// PIPELINE: regraft-partition{wrap-in=scf.for} => WRAPPER

// UNKNOWN: no such option opz
// NUMBER: option 'max-ops' takes a whole number, not 'few'
// NESTED: error: regraft-outline adds or removes functions, so it must run on a module and not on 'func.func'
// NOCALL: error: call-op 'arith.addi' cannot call a 'func.func'
// TYPO: error: call-op 'func.kall' is not an op of its dialect
// ATTRIBUTE: error: call-op 'func.call' has no attribute 'func'
// WRAPPER: error: wrap-in 'scf.for' is not an op that can wrap others
func.func @f() {
  return
}
