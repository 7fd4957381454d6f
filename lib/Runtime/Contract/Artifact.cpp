#include "kybos/Runtime/Artifact.h"

#include "Support/Bytes.h"
#include "Support/Text.h"
#include "kybos/Runtime/DeviceAbi.h"

#include <algorithm>
#include <tuple>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr Format artifactFormat{"\x89KYBOS\r\n", 2, "artifact"};

/// A field that is stored under its name, and only if it is not empty. So a new
/// one needs no new version: only an artifact that uses it is refused by
/// earlier releases.
template <typename T>
struct Section {
  std::string_view name;
  T &value;

  bool isEmpty() const { return value == T(); }
};

template <typename T>
Section(std::string_view, T &) -> Section<T>;

template <typename Sections, typename Visit>
void forEach(const Sections &sections, Visit visit) {
  std::apply([&](auto... section) { (visit(section), ...); }, sections);
}

/// The layout, stated once for both directions. `Self` is const for writing.
/// A tuple holds the sections that a record may have.
template <typename Self, typename Visitor>
void visitFields(Self &self, Visitor &visit) {
  using T = std::remove_const_t<Self>;
  if constexpr (std::is_same_v<T, Artifact>)
    visit(self.kernels, self.main);
  else if constexpr (std::is_same_v<T, CompiledFunction>)
    visit(self.signature, self.codes,
          std::tuple(Section{"engine", self.signature.engine},
                     Section{"prints", self.signature.prints}));
  else if constexpr (std::is_same_v<T, Signature>)
    visit(self.name, self.precision, self.takesRng, self.parameters,
          self.results);
  else if constexpr (std::is_same_v<T, Parameter>)
    visit(self.name, self.dtype, self.isArray, self.shape, self.isWritten,
          self.defaultBits,
          std::tuple(Section{"collector", self.collector},
                     Section{"fields", self.fields}));
  else if constexpr (std::is_same_v<T, Field>)
    visit(self.name, self.dtype);
  else if constexpr (std::is_same_v<T, Result>)
    visit(self.dtype, self.length, std::tuple(Section{"axes", self.axes}));
  else if constexpr (std::is_same_v<T, Code>)
    visit(self.target, self.image, self.entryOffset, self.sites, self.hasLoops,
          std::tuple(Section{"tables", self.tables},
                     Section{"unwind", self.unwindOffset}));
  else
    visit(self.location.file, self.location.line, self.location.column,
          self.kind, self.message);
}

struct Encoder {
  template <typename... Fields>
  void operator()(const Fields &...fields) {
    (encode(fields), ...);
  }

  void encode(const std::string &text) { writer.putString(text); }
  void encode(const std::vector<std::byte> &bytes) { writer.putBytes(bytes); }
  template <typename T>
  void encode(const std::vector<T> &list) {
    writer.put<uint64_t>(list.size());
    for (const T &element : list)
      encode(element);
  }
  template <typename T>
  void encode(const std::optional<T> &optional) {
    writer.put(optional.has_value());
    if (optional)
      encode(*optional);
  }
  template <typename... T>
  void encode(const std::tuple<Section<T>...> &sections) {
    uint64_t count = 0;
    forEach(sections, [&](auto section) { count += !section.isEmpty(); });
    writer.put(count);
    forEach(sections, [&](auto section) {
      if (!section.isEmpty())
        (*this)(std::string(section.name), section.value);
    });
  }
  template <typename T>
  void encode(const T &value) {
    if constexpr (std::is_class_v<T>)
      visitFields(value, *this);
    else
      writer.put(value);
  }

  ByteWriter writer;
};

struct Decoder {
  template <typename... Fields>
  void operator()(Fields &&...fields) {
    (decode(fields), ...);
  }

  void decode(bool &flag) { flag = reader.getFlag(); }
  void decode(DType &dtype) {
    dtype = reader.getEnum(reader.version() == 1 ? DType::F64 : DType::BF16);
  }
  void decode(Precision &mode) { mode = reader.getEnum(Precision::Fast); }
  void decode(Engine &engine) { engine = reader.getEnum(Engine::Sobol); }
  void decode(Collector &kind) { kind = reader.getEnum(Collector::Bank); }
  void decode(FailureKind &kind) { kind = reader.getEnum(FailureKind::Value); }
  void decode(std::string &text) { text = reader.getString(); }
  void decode(std::vector<std::byte> &image) {
    std::span<const std::byte> bytes = reader.getBytes();
    image.assign(bytes.begin(), bytes.end());
  }
  /// Reserves nothing, so a false count runs out of bytes before memory.
  template <typename T>
  void decode(std::vector<T> &list) {
    for (auto count = reader.get<uint64_t>(); count > 0; --count)
      decode(list.emplace_back());
  }
  template <typename T>
  void decode(std::optional<T> &optional) {
    if (reader.getFlag())
      decode(optional.emplace());
  }
  template <typename... T>
  void decode(std::tuple<Section<T>...> &sections) {
    if (reader.version() == 1)
      return;
    for (auto count = reader.get<uint64_t>(); count > 0; --count) {
      std::string name = reader.getString();
      bool isKnown = false;
      forEach(sections, [&](auto section) {
        reader.require(!isKnown || section.isEmpty(),
                       "its sections are out of order");
        if (section.name != name)
          return;
        isKnown = true;
        reader.require(section.isEmpty(), "a section is there twice");
        decode(section.value);
        reader.require(!section.isEmpty(), "a section is empty");
      });
      if (!isKnown)
        refuseSection(name);
    }
  }
  [[noreturn]] void refuseSection(const std::string &name) const {
    reader.require(
        std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; }),
        "a section's name is not text");
    throw ValueError(concat("the artifact has a section `", name,
                            "`, which this release of Kybos does not know"));
  }
  template <typename T>
  void decode(T &value) {
    if constexpr (std::is_class_v<T>)
      visitFields(value, *this);
    else
      value = reader.get<T>();
  }

  ByteReader reader;
};

/// In version 1, a SPIR-V image held its own tables.
void migrateFromVersion1(Artifact &artifact) {
  for (CompiledFunction &kernel : artifact.kernels)
    for (Code &code : kernel.codes) {
      if (code.target != abi::vulkanTarget && code.target != abi::openClTarget)
        continue;
      try {
        code.tables = abi::spirvTables(code);
      } catch (const ArtifactError &) {
        // A driver will refuse this image. The other targets can still run.
        continue;
      }
    }
}

void shareSignature(CompiledFunction &function) {
  for (Code &code : function.codes)
    code.signature = function.signature;
}

} // namespace

bool kybos::looksLikeArtifact(std::span<const std::byte> bytes) {
  return artifactFormat.startsLike(bytes);
}

std::vector<std::byte> kybos::serialize(const Artifact &artifact) {
  Encoder encoder;
  encoder(artifact);
  return encoder.writer.seal(artifactFormat);
}

Artifact kybos::parseArtifact(std::span<const std::byte> bytes,
                              std::string_view origin) {
  try {
    Decoder decoder{ByteReader(artifactFormat, bytes)};
    Artifact artifact;
    decoder(artifact);
    decoder.reader.finish();
    if (decoder.reader.version() == 1)
      migrateFromVersion1(artifact);
    std::ranges::for_each(artifact.kernels, shareSignature);
    if (artifact.main)
      shareSignature(*artifact.main);
    return artifact;
  } catch (const ValueError &error) {
    throw ArtifactError(concat(origin, ": ", error.what()));
  }
}
