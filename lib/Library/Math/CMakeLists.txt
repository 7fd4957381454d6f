target_sources(KybosLibrary PRIVATE
  ErrorFunction.cpp
  Exact.cpp
  Exponential.cpp
  Floats.cpp
  Hardware.cpp
  InverseHyperbolic.cpp
  InverseTrigonometry.cpp
  Logarithm.cpp
  Math.cpp
  Power.cpp
  Rounding.cpp
  Trigonometry.cpp
  Variates.cpp)
