#pragma once

#include "engine/formats/columns.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace tidemark {

/// The station of a live input's rows that name none. While it exists, no other input of this process gets that name.
class InputName {
public:
    /// Takes `usual` if it is free. Otherwise adds, in brackets, the first of `qualifiers` that makes it so, or a
    /// number. Inputs of one `identity` share a name, so a source keeps its station when it is opened again.
    InputName(const std::string& identity, const std::string& usual, std::vector<std::string> qualifiers);
    /// For a file or a named pipe. Its folder, or what is chosen from it, tells it from others of its name. `usual`
    /// replaces the file's own name.
    static InputName ofFile(const std::string& path, const ColumnChoice& choice = {}, const std::string& usual = {});
    /// The options that choose an input's readings, such as "value=temp". They belong to its identity.
    static std::string chosenPart(const ColumnChoice& choice);

    /// The names that played files will give to their rows, each with the identities of its files.
    using Reserved = std::multimap<std::string, std::string>;
    /// Keeps other inputs off these files' names for as long as the result exists.
    static std::shared_ptr<const Reserved> reserve(const std::vector<std::string>& paths);

    const std::string& text() const { return m_claim->name; }

private:
    struct Claim {
        std::string identity;
        std::string name;
    };

    struct Registry;
    static Registry& registry();

    std::shared_ptr<const Claim> m_claim;
};

} // namespace tidemark
