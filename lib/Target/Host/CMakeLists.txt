kybos_add_compiler_part(KybosTargetHost
  SOURCES CountReferences.cpp HostTarget.cpp LowerHost.cpp RuntimeCalls.cpp)
