#include "kybos/Target/SPIRV/SpirvTarget.h"

#include "Export.h"
#include "Translate.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Target/Device/Passes.h"

using namespace mlir;
using namespace kybos::ir;
using kybos::Backend;

namespace {

class SpirvTarget : public Target {
public:
  explicit SpirvTarget(Backend api) : isVulkan(api == Backend::Vulkan) {}

  std::string name() const override {
    return std::string(isVulkan ? kybos::abi::vulkanTarget
                                : kybos::abi::openClTarget);
  }
  std::string options() const override { return ""; }

  void addPasses(OpPassManager &passes) const override {
    // An OpenCL driver chooses the size of its workgroups.
    addDevicePasses(passes, {.correctsDivision = true,
                             .guardsLoops = isVulkan,
                             .tilesProducts = isVulkan});
    passes.addPass(createPackTables());
    passes.addPass(createLegalizeForSpirv());
  }

  LogicalResult emit(ModuleOp module, kybos::Code &code,
                     Listing *listing) const override {
    using namespace kybos::ir::spirv;
    Writer writer(module.getContext());
    std::unique_ptr<Environment> environment =
        isVulkan ? makeVulkanEnvironment(writer)
                 : makeOpenClEnvironment(writer);
    writer.write(Section::Strings, spv::Op::OpSourceExtension,
                 withText({}, kybos::abi::turnsMark));
    if (auto tables =
            module->getAttrOfType<DenseI32ArrayAttr>(tablesAttrName)) {
      llvm::append_range(code.tables, tables.asArrayRef());
      writer.write(Section::Strings, spv::Op::OpString,
                   withText({writer.newId()}, kybos::abi::spirvTablesMark));
    }
    if (failed(translate(module, writer, *environment)))
      return failure();
    std::vector<uint32_t> words = writer.finish(environment->version());
    auto bytes = std::as_bytes(std::span(words));
    code.image.assign(bytes.begin(), bytes.end());

    if (listing && failed(disassembleSpirv(words, (*listing)["spirv"])))
      return module.emitError("the SPIR-V is malformed");
    return success();
  }

  LogicalResult exportModule(ModuleOp module, StringRef name,
                             bool) const override {
    kybos::Code code;
    if (failed(emit(module, code, nullptr)))
      return failure();
    return kybos::ir::spirv::replaceByCode(module, name, code);
  }

private:
  bool isVulkan;
};

} // namespace

void kybos::ir::addSpirvTargets(Targets &targets) {
  for (Backend api : {Backend::Vulkan, Backend::OpenCL})
    targets.push_back(std::make_unique<SpirvTarget>(api));
}
