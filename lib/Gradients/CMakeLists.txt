kybos_tablegen(Gradients/Passes.td Gradients/Passes.h.inc -gen-pass-decls -name=Gradient)

kybos_add_compiler_part(KybosGradients
  SOURCES
    Activity.cpp
    Differentiate.cpp
    Faults.cpp
    Flow.cpp
    Forward.cpp
    Reverse.cpp
    Rules/Draws.cpp
    Rules/Formulas.cpp
    Rules/Implicit.cpp
    Rules/Ops.cpp
    Rules/Rules.cpp
    SharedStreams.cpp)
