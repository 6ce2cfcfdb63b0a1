#include "engine/net/credentials.h"

#include "engine/core/input_error.h"
#include "engine/formats/text/line_splitter.h"

#include <QFile>

#include <algorithm>

namespace tidemark {

std::vector<std::string> readSmallFile(const std::string& path)
{
    constexpr qint64 mostBytes = 1 << 20;
    QFile file(QString::fromStdString(path));
    if (!file.exists() || !file.open(QIODevice::ReadOnly)) {
        throw InputError(path + ": " + (file.exists() ? file.errorString().toStdString() : "there is no such file"));
    }
    const QByteArray bytes = file.read(mostBytes + 1);
    if (bytes.size() > mostBytes) {
        throw InputError(path + ": it is longer than the limit of 1 MiB");
    }
    LineSplitter splitter;
    std::vector<std::string> lines;
    const auto keep = [&](const LineSplitter::Line& line) { lines.emplace_back(*line); };
    std::ranges::for_each(splitter.feed({bytes.data(), static_cast<std::size_t>(bytes.size())}), keep);
    std::ranges::for_each(splitter.finish(), keep);
    return lines;
}

std::optional<std::string> passwordFor(const Url& url)
{
    const std::string file = url.setting("password-file");
    const std::string variable = url.setting("password-env");
    if (!file.empty() && !variable.empty()) {
        url.refuse("give password-file= or password-env=, not both");
    }
    if (!file.empty()) {
        const std::vector<std::string> lines = readSmallFile(file);
        if (lines.empty() || lines.front().empty()) {
            throw InputError(file + ": its first line, which should be the password, is empty");
        }
        return lines.front();
    }
    const char* const name = variable.empty() ? "TIDEMARK_PASSWORD" : variable.c_str();
    if (!variable.empty() && !qEnvironmentVariableIsSet(name)) {
        // The message omits the variable's name, which is the password itself if the user wrote password-env=$SECRET.
        throw InputError(url.title() + ": the variable that password-env= names is not set");
    }
    return (!variable.empty() || !url.user.empty()) && qEnvironmentVariableIsSet(name)
               ? std::optional(qgetenv(name).toStdString())
               : std::nullopt;
}

TlsFiles::TlsFiles(const Url& url, bool secure)
    : authority(url.setting("ca")), certificate(url.setting("cert")), key(url.setting("key"))
{
    if (!secure && !(authority + certificate + key).empty()) {
        url.refuse("ca=, cert= and key= need " + url.scheme + "s://");
    }
    if (certificate.empty() != key.empty()) {
        url.refuse("cert= and key= go together");
    }
    for (const std::string& path : {authority, certificate, key}) {
        if (!path.empty()) {
            readSmallFile(path);
        }
    }
}

} // namespace tidemark
