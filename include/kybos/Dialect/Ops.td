include "kybos/Dialect/HostOps.td"
include "kybos/Dialect/KernelOps.td"
include "kybos/Dialect/LoweredOps.td"
include "kybos/Dialect/MathOps.td"
