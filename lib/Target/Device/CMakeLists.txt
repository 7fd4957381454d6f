kybos_tablegen(Target/Device/Passes.td Target/Device/Passes.h.inc
  -gen-pass-decls -name=Device)

kybos_add_compiler_part(KybosTargetDevice
  SOURCES
    AddSumEntries.cpp
    AddTilesEntry.cpp
    BuildDeviceEntry.cpp
    CorrectRounding.cpp
    ExactSum.cpp
    ExpandJournals.cpp
    Failures.cpp
    PackTables.cpp
    Pipeline.cpp)
