#include "kybos/Target/FailureSites.h"

#include "kybos/Transforms/Passes.h"

using namespace mlir;

namespace kybos::ir {

static constexpr StringLiteral siteAttrName = "kybos.site";

static_assert(static_cast<int>(CheckKind::Value) ==
                  static_cast<int>(FailureKind::Value),
              "the dialect and the runtime number the kinds alike");

static bool callsRuntime(Operation *op) {
  return op->hasTrait<HostOnly>() ||
         (isa<memref::LoadOp, memref::StoreOp, memref::DimOp>(op) &&
          !op->getParentOfType<func::FuncOp>()->hasAttr(entryAttrName));
}

static SourceLocation findSource(Location loc) {
  // A call site lists its callee first, which is where the fault is.
  auto place = loc->findInstanceOf<FileLineColRange>();
  if (!place)
    return {};
  return {place.getFilename().str(), place.getStartLine(),
          place.getStartColumn()};
}

std::vector<FailureSite> numberFailureSites(Operation *root) {
  std::vector<FailureSite> sites;
  root->walk([&](Operation *op) {
    auto check = dyn_cast<CheckOp>(op);
    if (!check && !callsRuntime(op))
      return;
    op->setAttr(siteAttrName, Builder(op).getI64IntegerAttr(sites.size()));
    FailureSite &site = sites.emplace_back();
    site.location = findSource(op->getLoc());
    if (check) {
      site.kind = static_cast<FailureKind>(check.getKind());
      site.message = check.getMessage();
    }
  });
  return sites;
}

int64_t getFailureSite(Operation *op) {
  auto site = op->getAttrOfType<IntegerAttr>(siteAttrName);
  return site ? site.getInt() : 0;
}

} // namespace kybos::ir
