#include "Collectors/BankState.h"
#include "Support/Bytes.h"
#include "Support/Text.h"
#include "kybos/Process/Fork.h"

#include <algorithm>
#include <cstring>
#include <set>

using namespace kybos;
using namespace kybos::detail;

static constexpr Format bankFormat{"\x89KYBNK\r\n", 1, "bank"};

std::string detail::describe(const std::vector<Field> &fields) {
  if (fields.size() == 1 && fields.front().name.empty())
    return std::string(toString(fields.front().dtype));
  std::vector<std::string> parts;
  for (const Field &field : fields)
    parts.push_back(concat(field.name, field.name.empty() ? "" : ": ",
                           toString(field.dtype)));
  return concat("records (", join(parts), ")");
}

Bank::Bank(std::vector<Field> fields, std::optional<Device> device)
    : state(std::make_shared<BankState>(std::move(fields), device)) {
  if (state->fields.empty())
    throw ValueError("a bank's records need at least one field");
  std::set<std::string_view> names;
  for (const Field &field : state->fields) {
    if (!field.name.empty() && !names.insert(field.name).second)
      throw ValueError(
          concat("a bank's records have two fields called `", field.name, "`"));
    state->entryBytes += sizeOf(field.dtype);
  }
}

const std::vector<Field> &Bank::fields() const { return state->fields; }
std::optional<Device> Bank::device() const { return state->device; }

int64_t Bank::size() const {
  size_t bytes = 0;
  runAlone(state->hazards, true, [&] { bytes = state->bytes; });
  return static_cast<int64_t>(bytes / state->entryBytes);
}

std::vector<std::byte> Bank::entries() const {
  std::vector<std::byte> all;
  runAlone(state->hazards, false, [&] {
    all.reserve(state->bytes);
    for (const BankRun &run : state->runs)
      all.insert(all.end(), run.bytes.begin(), run.bytes.end());
  });
  return all;
}

Array Bank::array(size_t field) const {
  if (field >= fields().size())
    throw IndexError(
        concat("a bank of ", describe(fields()), " has no field ", field));
  size_t offset = 0, size = sizeOf(fields()[field].dtype);
  for (size_t i = 0; i < field; ++i)
    offset += sizeOf(fields()[i].dtype);
  std::vector<std::byte> bytes = entries();
  size_t count = bytes.size() / state->entryBytes;
  for (size_t i = 0; size != state->entryBytes && i < count; ++i)
    std::memmove(&bytes[i * size], &bytes[i * state->entryBytes + offset],
                 size);
  return Array::fromHost(std::span(bytes).first(count * size),
                         {static_cast<int64_t>(count)}, fields()[field].dtype,
                         device() ? Placement(*device()) : Placement());
}

void Bank::clear() const {
  runAlone(state->hazards, true, [&] {
    ForkDelay delay;
    state->runs.clear();
    state->bytes = 0;
  });
}

std::vector<std::byte> Bank::serialize() const {
  ByteWriter writer;
  writer.put<uint64_t>(fields().size());
  for (const Field &field : fields()) {
    writer.putString(field.name);
    writer.put(field.dtype);
  }
  writer.putBytes(entries());
  return writer.seal(bankFormat);
}

Bank Bank::parse(std::span<const std::byte> bytes) {
  ByteReader reader(bankFormat, bytes);
  std::vector<Field> fields;
  for (auto count = reader.get<uint64_t>(); count > 0; --count)
    fields.push_back({reader.getString(), reader.getEnum(DType::BF16)});
  Bank bank(std::move(fields));
  BankState &state = *bank.state;
  std::span<const std::byte> entries = reader.getBytes();
  reader.finish();
  reader.require(entries.size() % state.entryBytes == 0,
                 "its last entry is cut short");
  size_t offset = 0;
  for (const Field &field : state.fields) {
    for (size_t i = offset; field.dtype == DType::Bool && i < entries.size();
         i += state.entryBytes)
      reader.require(entries[i] <= std::byte{1}, "a bool is neither 0 nor 1");
    offset += sizeOf(field.dtype);
  }
  state.runs.push_back({0, {entries.begin(), entries.end()}});
  state.bytes = entries.size();
  return bank;
}
