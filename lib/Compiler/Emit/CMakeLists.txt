kybos_add_compiler_part(KybosEmit SOURCES CFunction.cpp CHeader.cpp Emit.cpp)
