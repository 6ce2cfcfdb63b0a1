#pragma once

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
    /// For a file or a named pipe. Its folder tells it from others of its name.
    static InputName ofFile(const std::string& path);

    const std::string& text() const { return m_claim->name; }

private:
    struct Claim {
        std::string identity;
        std::string name;
    };

    std::shared_ptr<const Claim> m_claim;
};

} // namespace tidemark
