// The whole runtime.

#ifndef KYBOS_RUNTIME_H
#define KYBOS_RUNTIME_H

#include "kybos/Runtime/Array.h"
#include "kybos/Runtime/Artifact.h"
#include "kybos/Runtime/Backend.h"
#include "kybos/Runtime/Bank.h"
#include "kybos/Runtime/Cholesky.h"
#include "kybos/Runtime/Device.h"
#include "kybos/Runtime/DistributedSampler.h"
#include "kybos/Runtime/Driver.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/ExactSum.h"
#include "kybos/Runtime/Files.h"
#include "kybos/Runtime/Fill.h"
#include "kybos/Runtime/Generator.h"
#include "kybos/Runtime/Gradient.h"
#include "kybos/Runtime/HostProgram.h"
#include "kybos/Runtime/Kernel.h"
#include "kybos/Runtime/KernelAbi.h"
#include "kybos/Runtime/Loan.h"
#include "kybos/Runtime/Matmul.h"
#include "kybos/Runtime/Native.h"
#include "kybos/Runtime/Offloader.h"
#include "kybos/Runtime/Permutation.h"
#include "kybos/Runtime/Philox.h"
#include "kybos/Runtime/Queue.h"
#include "kybos/Runtime/Sample.h"
#include "kybos/Runtime/Scalar.h"
#include "kybos/Runtime/Scope.h"
#include "kybos/Runtime/Selector.h"
#include "kybos/Runtime/Sha256.h"
#include "kybos/Runtime/Signature.h"
#include "kybos/Runtime/Tally.h"
#include "kybos/Runtime/World.h"

#endif // KYBOS_RUNTIME_H
