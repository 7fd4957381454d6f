add_library(KybosConformance STATIC
  Arithmetic.cpp
  Arrays.cpp
  Check.cpp
  Collectors.cpp
  ControlFlow.cpp
  Digests.cpp
  Distributions.cpp
  Draws.cpp
  Engines.cpp
  Failures.cpp
  Fills.cpp
  Gradients.cpp
  Halves.cpp
  Math.cpp
  Products.cpp
  Queues.cpp
  Samples.cpp
  Sobol.cpp
  Special.cpp
  Suite.cpp
  Sums.cpp)
target_link_libraries(KybosConformance PUBLIC KybosRuntime)
target_compile_options(KybosConformance PRIVATE $<$<CONFIG:Release>:-O1>
  # With the files' times in it, ccache could not share the precompiled header.
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
target_precompile_headers(KybosConformance PRIVATE Check.h)
