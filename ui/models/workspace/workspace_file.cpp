#include "ui/models/workspace/workspace_file.h"

#include "engine/net/url.h"
#include "engine/sources/inputs.h"
#include "engine/sources/own_options.h"
#include "engine/sources/presets.h"
#include "ui/models/save_file.h"
#include "ui/models/workspace/workspace_json.h"

#include <QCryptographicHash>
#include <QDir>
#include <QSettings>

#include <algorithm>

namespace tidemark {
namespace {

bool isPath(const std::string& input)
{
    return input != "-" && !isSimulator(input) && !isPreset(input) && Url::schemeOf(input).empty();
}

void changePaths(Workspace& workspace, const std::function<QString(const QString&)>& change)
{
    const auto apply = [&](std::string& path) { path = change(QString::fromStdString(path)).toStdString(); };
    for (SourceSpec& source : workspace.sources) {
        for (std::string& input : source.inputs) {
            if (isPath(input)) {
                apply(input);
            }
        }
    }
    if (std::string& predictor = workspace.engine.prediction.predictor; !predictor.empty()) {
        apply(predictor);
    }
    if (std::string& roster = workspace.engine.rosterFile; !roster.empty()) {
        apply(roster);
    }
}

bool usesSecrets(const Url& url)
{
    constexpr std::array<std::string_view, 5> names = {"password-env", "password-file", "config", "cert", "key"};
    return !url.user.empty() ||
           std::ranges::any_of(names, [&](std::string_view name) { return !url.setting(name).empty(); });
}

QStringList partsToTrust(const Workspace& workspace)
{
    QStringList parts;
    if (const std::string& predictor = workspace.engine.prediction.predictor; !predictor.empty()) {
        parts << "run the code in " + QFileInfo(QString::fromStdString(predictor)).absoluteFilePath();
    }
    for (const SourceSpec& source : workspace.sources) {
        for (const std::string& written : source.inputs) {
            const std::string input = isPreset(written) ? expandPreset({{written}, {}, {}}).inputs.front() : written;
            if (!Url::schemeOf(input).empty() && usesSecrets(Url::parse(input))) {
                parts << "use a password, key or file of yours for " + QString::fromStdString(input);
            }
        }
    }
    return parts;
}

constexpr qint64 mostWorkspaceBytes = 4 << 20;

QString settingFor(const QString& part)
{
    return "trusted/" + QCryptographicHash::hash(part.toUtf8(), QCryptographicHash::Sha256).toHex();
}

} // namespace

bool isWorkspace(const std::string& input)
{
    return isPath(input) &&
           QFileInfo(QString::fromStdString(input)).suffix().compare(workspaceExtension, Qt::CaseInsensitive) == 0;
}

Workspace loadWorkspace(const QString& path)
{
    try {
        QFile file(path);
        if (!file.open(QIODevice::ReadOnly)) {
            throw std::runtime_error(file.errorString().toStdString());
        }
        const QByteArray bytes = file.read(mostWorkspaceBytes + 1);
        if (bytes.size() > mostWorkspaceBytes) {
            throw std::runtime_error("it is larger than the 4 MiB that a workspace may have");
        }
        Workspace workspace = workspaceFromJson(bytes);
        const QDir folder = QFileInfo(path).absoluteDir();
        changePaths(workspace, [&](const QString& each) {
            return folder.absoluteFilePath(each.startsWith("./") ? each.mid(2) : each);
        });
        partsToTrust(workspace); // This throws for a malformed URL.
        return workspace;
    } catch (const std::exception& error) {
        throw std::runtime_error(path.toStdString() + ": " + error.what());
    }
}

void saveWorkspace(const QString& path, Workspace workspace)
{
    if (QFileInfo(path).size() > 0) {
        try {
            loadWorkspace(path);
        } catch (const std::runtime_error& error) {
            throw std::runtime_error(error.what() +
                                     std::string(".\nThat file is left as it is. Save under another name."));
        }
    }
    trust(workspace);
    const QString folder = QDir::cleanPath(QFileInfo(path).absolutePath() + "/x").chopped(1);
    changePaths(workspace, [&](const QString& each) {
        const QString whole = QDir::current().absoluteFilePath(each);
        const QString inside = whole.mid(folder.size());
        return whole.startsWith(folder) ? (inside.startsWith("./") ? inside : "./" + inside) : whole;
    });
    const QByteArray json = toJson(workspace);
    if (json.size() > mostWorkspaceBytes) {
        throw std::runtime_error(path.toStdString() + ": it would be larger than the 4 MiB that a workspace may have; "
                                                      "give large groups in a roster");
    }
    saveFile(path, json);
}

QString lastWorkspacePath()
{
    return QFileInfo(QSettings("Tidemark", "Tidemark").fileName())
        .dir()
        .filePath(QString("last.") + workspaceExtension);
}

QStringList untrustedParts(const Workspace& workspace)
{
    const QSettings settings("Tidemark", "Tidemark");
    QStringList parts = partsToTrust(workspace);
    parts.removeIf([&](const QString& part) { return settings.contains(settingFor(part)); });
    return parts;
}

void trust(const Workspace& workspace)
{
    for (const QString& part : untrustedParts(workspace)) {
        QSettings("Tidemark", "Tidemark").setValue(settingFor(part), true);
    }
}

} // namespace tidemark
