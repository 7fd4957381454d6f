find_package(SPIRV-Tools CONFIG REQUIRED GLOBAL)

kybos_add_compiler_part(KybosTargetSPIRV
  SOURCES
    DemotePhis.cpp
    Export.cpp
    Files.cpp
    Instructions.cpp
    Legalize.cpp
    OpenCl.cpp
    SpirvTarget.cpp
    Translate.cpp
    Vulkan.cpp
    Writer.cpp
  LIBRARIES MLIRGPUDialect MLIRSPIRVDeserialization SPIRV-Tools-static)
