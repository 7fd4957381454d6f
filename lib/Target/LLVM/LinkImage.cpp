// JITLink lays the object out at a made-up address. No relocation may depend on
// that address, so the result runs at any page boundary.

#include "kybos/Target/LLVM/CodeGen.h"

#include "llvm/ExecutionEngine/JITLink/JITLink.h"

using namespace llvm;
using namespace llvm::jitlink;

namespace {

constexpr uint64_t imageAddress = 0x10000;

class ImageAllocation : public JITLinkMemoryManager::InFlightAlloc {
  void abandon(OnAbandonedFunction done) override { done(Error::success()); }
  void finalize(OnFinalizedFunction done) override {
    done(JITLinkMemoryManager::FinalizedAlloc(orc::ExecutorAddr(imageAddress)));
  }
};

class ImageMemory : public JITLinkMemoryManager {
public:
  explicit ImageMemory(std::vector<std::byte> &image) : image(image) {}

  void allocate(const JITLinkDylib *, LinkGraph &graph,
                OnAllocatedFunction done) override {
    BasicLayout layout(graph);
    uint64_t size = 0;
    for (auto &[group, segment] : layout.segments()) {
      if ((group.getMemProt() & orc::MemProt::Write) != orc::MemProt::None)
        return done(createStringError("the code has writable data"));
      size = alignTo(size, segment.Alignment);
      segment.Addr = orc::ExecutorAddr(imageAddress + size);
      size += segment.ContentSize + segment.ZeroFillSize;
    }
    image.assign(size, std::byte{0});
    for (auto &[group, segment] : layout.segments())
      segment.WorkingMem = reinterpret_cast<char *>(
          image.data() + (segment.Addr.getValue() - imageAddress));
    if (Error error = layout.apply())
      return done(std::move(error));
    done(std::make_unique<ImageAllocation>());
  }

  void deallocate(std::vector<FinalizedAlloc> allocations,
                  OnDeallocatedFunction done) override {
    for (FinalizedAlloc &allocation : allocations)
      allocation.release();
    done(Error::success());
  }

private:
  std::vector<std::byte> &image;
};

class ImageContext : public JITLinkContext {
public:
  ImageContext(ImageMemory &memory, StringRef entry, kybos::Code &code,
               std::string &problem)
      : JITLinkContext(nullptr), memory(memory), entry(entry), code(code),
        problem(problem) {}

  JITLinkMemoryManager &getMemoryManager() override { return memory; }

  void notifyFailed(Error error) override {
    problem = toString(std::move(error));
  }

  void lookup(const LookupMap &,
              std::unique_ptr<JITLinkAsyncLookupContinuation> next) override {
    next->run(AsyncLookupResult());
  }

  Error notifyResolved(LinkGraph &graph) override {
    for (Symbol *symbol : graph.defined_symbols())
      if (symbol->hasName() && *symbol->getName() == entry)
        code.entryOffset = symbol->getAddress().getValue() - imageAddress;
    if (Section *frames = graph.findSectionByName(".eh_frame"))
      code.unwindOffset =
          SectionRange(*frames).getStart().getValue() - imageAddress;
    return Error::success();
  }

  void notifyFinalized(JITLinkMemoryManager::FinalizedAlloc done) override {
    done.release();
  }

private:
  ImageMemory &memory;
  StringRef entry;
  kybos::Code &code;
  std::string &problem;
};

Error checkSelfContained(LinkGraph &graph) {
  for (Symbol *symbol : graph.external_symbols())
    return createStringError("the code imports " + *symbol->getName());
  for (jitlink::Block *block : graph.blocks())
    for (const Edge &edge : block->edges())
      if (StringRef(graph.getEdgeKindName(edge.getKind()))
              .starts_with("Pointer"))
        return createStringError("the code holds an absolute address");
  return Error::success();
}

} // namespace

Error kybos::ir::linkImage(StringRef object, StringRef entry, Code &code) {
  auto graph =
      createLinkGraphFromObject(MemoryBufferRef(object, entry),
                                std::make_shared<orc::SymbolStringPool>());
  if (!graph)
    return graph.takeError();
  if (Error error = checkSelfContained(**graph))
    return error;
  ImageMemory memory(code.image);
  std::string problem;
  // Every callback above answers at once, so the link is done when this
  // returns.
  link(std::move(*graph),
       std::make_unique<ImageContext>(memory, entry, code, problem));
  return problem.empty() ? Error::success() : createStringError(problem);
}
