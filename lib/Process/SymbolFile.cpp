#include "kybos/Process/Symbols.h"

#include <array>
#include <elf.h>

using namespace kybos;
using namespace kybos::detail;

namespace {

enum SectionIndex : uint8_t { Text = 1, Frames, Symbols, Names, SectionCount };

#ifdef __aarch64__
constexpr Elf64_Half machine = EM_AARCH64;
#else
constexpr Elf64_Half machine = EM_X86_64;
#endif

template <typename T>
std::string_view bytesOf(const T &record) {
  return {reinterpret_cast<const char *>(&record), sizeof(record)};
}

Elf64_Addr addressOf(std::span<const std::byte> part) {
  return reinterpret_cast<uintptr_t>(part.data());
}

} // namespace

std::string detail::makeSymbolFile(const Symbol &symbol) {
  std::string names(1, '\0');
  auto addName = [&](const std::string &name) {
    auto start = static_cast<Elf64_Word>(names.size());
    names += name + '\0';
    return start;
  };
  std::array<Elf64_Sym, 2> symbols{};
  symbols[1] = {.st_name = addName(symbol.name),
                .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                .st_shndx = Text,
                .st_value = addressOf(symbol.instructions),
                .st_size = symbol.instructions.size()};

  std::array<Elf64_Shdr, SectionCount> sections{};
  sections[Text] = {.sh_name = addName(".text"),
                    .sh_type = SHT_NOBITS,
                    .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                    .sh_addr = addressOf(symbol.instructions),
                    .sh_size = symbol.instructions.size()};
  // The table finds the function relative to its own address.
  sections[Frames] = {.sh_name = addName(".eh_frame"),
                      .sh_type = SHT_PROGBITS,
                      .sh_flags = SHF_ALLOC,
                      .sh_addr = addressOf(symbol.unwindTable)};
  sections[Symbols] = {.sh_name = addName(".symtab"),
                       .sh_type = SHT_SYMTAB,
                       .sh_link = Names,
                       .sh_info = 1,
                       .sh_entsize = sizeof(Elf64_Sym)};
  sections[Names] = {.sh_name = addName(".strtab"), .sh_type = SHT_STRTAB};

  std::string contents;
  auto place = [&](SectionIndex index, std::string_view bytes) {
    sections[index].sh_offset =
        sizeof(Elf64_Ehdr) + sizeof(sections) + contents.size();
    sections[index].sh_size = bytes.size();
    contents += bytes;
  };
  place(Symbols, bytesOf(symbols));
  place(Frames, {reinterpret_cast<const char *>(symbol.unwindTable.data()),
                 symbol.unwindTable.size()});
  place(Names, names);

  Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                                ELFDATA2LSB, EV_CURRENT},
                    .e_type = ET_EXEC,
                    .e_machine = machine,
                    .e_version = EV_CURRENT,
                    .e_shoff = sizeof(Elf64_Ehdr),
                    .e_ehsize = sizeof(Elf64_Ehdr),
                    .e_shentsize = sizeof(Elf64_Shdr),
                    .e_shnum = SectionCount,
                    .e_shstrndx = Names};
  return std::string(bytesOf(header))
      .append(bytesOf(sections))
      .append(contents);
}
