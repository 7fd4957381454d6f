kybos_add_compiler_part(KybosStages
  SOURCES CheckStage.cpp LowerForTarget.cpp Parts.cpp RecordSignatures.cpp)
