// The one file that includes the SPIR-V and GPU dialects, which are slow to
// compile.

#include "Export.h"

#include "kybos/Target/SPIRV/SpirvTarget.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Target/SPIRV/Deserialization.h"

using namespace mlir;

void kybos::ir::registerSpirvDialects(DialectRegistry &registry) {
  registry.insert<gpu::GPUDialect, mlir::spirv::SPIRVDialect>();
}

LogicalResult kybos::ir::spirv::replaceByCode(ModuleOp module, StringRef name,
                                              const Code &code) {
  std::vector<uint32_t> words = toSpirvFile(code);
  MLIRContext *context = module.getContext();
  OwningOpRef<mlir::spirv::ModuleOp> read = mlir::spirv::deserialize(
      demotePhis(toSpirvFile({.image = code.image})), context);
  if (!read)
    return module.emitError("MLIR cannot read the SPIR-V of @")
           << name << "; `kybos compile --emit spirv` writes it to a file";

  module.getBody()->clear();
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  if (code.tables.empty()) {
    read->setSymName(name);
    builder.insert(read.release());
    return success();
  }
  // The tables are in OpString instructions, for which the dialect has no op.
  auto target = mlir::spirv::TargetEnvAttr::get(
      read->getVceTripleAttr(), mlir::spirv::getDefaultResourceLimits(context));
  StringRef bytes(reinterpret_cast<const char *>(words.data()),
                  words.size() * sizeof(uint32_t));
  Attribute object = gpu::ObjectAttr::get(
      target, gpu::CompilationTarget::Binary, builder.getStringAttr(bytes));
  gpu::BinaryOp::create(builder, module.getLoc(), name, Attribute(),
                        builder.getArrayAttr(object));
  return success();
}
