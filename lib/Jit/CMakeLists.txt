add_library(KybosJit SHARED Builtins.cpp Choice.cpp Gradients.cpp Jit.cpp Matmul.cpp Random.cpp Rewriter.cpp)
add_library(Kybos::Jit ALIAS KybosJit)
set_target_properties(KybosJit PROPERTIES EXPORT_NAME Jit CXX_VISIBILITY_PRESET hidden)
target_link_libraries(KybosJit PUBLIC KybosCompiler)
kybos_embed_mlir(KybosJit
  Kernels/ExactMatmul.mlir Kernels/FastMatmul.mlir Kernels/Holder.mlir
  Kernels/Permutation.mlir Kernels/Take.mlir)
