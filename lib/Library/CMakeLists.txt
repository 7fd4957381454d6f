kybos_add_compiler_part(KybosLibrary
  SOURCES Expr.cpp Guards.cpp Streams.cpp
          Samplers/Counts.cpp Samplers/Gamma.cpp Samplers/Parameters.cpp
          Samplers/Permute.cpp Samplers/Samplers.cpp
          Samplers/Angles.cpp
          Samplers/ChiSquares.cpp
          Samplers/Hypergeometric.cpp
          Samplers/Inversion.cpp
          Samplers/Quantiles.cpp
          Samplers/TruncatedNormal.cpp
          Samplers/UnboundedCounts.cpp
          Engines/Philox.cpp
          Engines/Sfc64.cpp
          Engines/Sfc64Samplers.cpp
          Engines/SqueezedGamma.cpp
          Engines/Ziggurat.cpp
          Sobol/Engine.cpp
          Sobol/Points.cpp
  LIBRARIES MLIRMathDialect MLIRSCFDialect)
add_subdirectory(Math)
