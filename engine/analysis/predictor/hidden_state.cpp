#include "engine/analysis/predictor/hidden_state.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace tidemark {
namespace {

/// Zeros if the bytes end before it does.
template <class Record>
Record recordAt(std::string_view bytes, std::size_t offset, std::size_t number = 0)
{
    Record record{};
    if (offset += number * sizeof record; offset <= bytes.size() && sizeof record <= bytes.size() - offset) {
        std::memcpy(&record, &bytes[offset], sizeof record);
    }
    return record;
}

} // namespace

/// Ours are in a namespace or have a name that begins with "tidemark". In a mangled name that follows a prefix.
bool isPreludesSymbol(std::string_view symbol)
{
    constexpr std::array<std::string_view, 4> builtIns = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    const std::size_t start = std::min(symbol.find_first_not_of("_ZNKL0123456789"), symbol.size());
    return symbol.substr(start).starts_with("tidemark") || std::ranges::count(builtIns, symbol) > 0;
}

bool libraryHasVariables(std::string_view library)
{
    const auto header = recordAt<Elf64_Ehdr>(library, 0);
    const auto section = [&](std::size_t number) {
        return number < header.e_shnum ? recordAt<Elf64_Shdr>(library, header.e_shoff, number) : Elf64_Shdr();
    };
    std::size_t number = 0;
    while (number < header.e_shnum && section(number).sh_type != SHT_SYMTAB) {
        ++number;
    }
    const Elf64_Shdr symbols = section(number);
    for (std::size_t i = 0; i < symbols.sh_size / sizeof(Elf64_Sym); ++i) {
        const auto symbol = recordAt<Elf64_Sym>(library, symbols.sh_offset, i);
        const std::string_view name =
            library.substr(std::min(section(symbols.sh_link).sh_offset + symbol.st_name, library.size()));
        if (symbol.st_size > 0 && (section(symbol.st_shndx).sh_flags & SHF_WRITE) != 0 &&
            ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && !isPreludesSymbol(name.substr(0, name.find('\0'))) &&
            !name.starts_with("_DYNAMIC") && !name.starts_with("_GLOBAL_OFFSET_TABLE_")) {
            return true;
        }
    }
    return symbols.sh_size == 0;
}

bool holdsAddressNear(std::string_view members, const void* address, std::size_t distance)
{
    const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(address) - distance;
    for (std::size_t i = 0; i < members.size() / sizeof first; ++i) {
        if (recordAt<std::uintptr_t>(members, 0, i) - first <= 2 * distance) {
            return true;
        }
    }
    return false;
}

} // namespace tidemark
