kybos_tablegen(Dialect/Ops.td Dialect/Dialect.h.inc -gen-dialect-decls -dialect=kybos)
kybos_tablegen(Dialect/Ops.td Dialect/Dialect.cpp.inc -gen-dialect-defs -dialect=kybos)
kybos_tablegen(Dialect/Ops.td Dialect/Types.h.inc -gen-typedef-decls -typedefs-dialect=kybos)
kybos_tablegen(Dialect/Ops.td Dialect/Types.cpp.inc -gen-typedef-defs -typedefs-dialect=kybos)
kybos_tablegen(Dialect/Ops.td Dialect/Enums.h.inc -gen-enum-decls)
kybos_tablegen(Dialect/Ops.td Dialect/Enums.cpp.inc -gen-enum-defs)
kybos_tablegen(Dialect/Ops.td Dialect/Ops.h.inc -gen-op-decls)
kybos_tablegen(Dialect/Ops.td Dialect/Ops.cpp.inc -gen-op-defs)
kybos_tablegen(Dialect/Interfaces.td Dialect/Interfaces.h.inc -gen-op-interface-decls)
kybos_tablegen(Dialect/Interfaces.td Dialect/Interfaces.cpp.inc -gen-op-interface-defs)

kybos_add_compiler_part(KybosDialect
  SOURCES Dialect.cpp Distribution.cpp Format.cpp HostOps.cpp KernelOps.cpp LoweredOps.cpp
          CollectorOps.cpp GradientOps.cpp
  LIBRARIES MLIRArithDialect MLIRFunctionInterfaces MLIRIR)
