kybos_tablegen(Gradients/Passes.td Gradients/Passes.h.inc -gen-pass-decls -name=Gradient)

kybos_add_compiler_part(KybosGradients
  SOURCES
    Activity.cpp
    Differentiate.cpp
    Faults.cpp
    Flow.cpp
    Forward.cpp
    Paths.cpp
    Reverse.cpp
    Reverse/Adjoints.cpp
    Reverse/Budget.cpp
    Reverse/Checkpoints.cpp
    Reverse/CountedLoop.cpp
    Reverse/Destinations.cpp
    Reverse/Shelves.cpp
    Reverse/Sweep.cpp
    Reverse/SweepLoops.cpp
    Reverse/Tape.cpp
    Rules/Draws.cpp
    Rules/Formulas.cpp
    Rules/Implicit.cpp
    Rules/Limits.cpp
    Rules/Noncentral.cpp
    Rules/Ops.cpp
    Rules/Rules.cpp
    SharedStreams.cpp)
