#include "ui/models/workspace/recent_files.h"

#include "engine/sources/own_options.h"
#include "ui/models/display_text.h"
#include "ui/models/workspace/stored_choices.h"

#include <QFileInfo>
#include <QSettings>

#include <algorithm>

namespace tidemark {

std::vector<SourceSpec> recentFiles()
{
    QSettings settings("Tidemark", "Tidemark");
    std::vector<SourceSpec> specs;
    const int count = std::min(settings.beginReadArray("recent"), 100);
    for (int i = 0; i < count; ++i) {
        settings.setArrayIndex(i);
        const auto list = [&](const char* key) { return fromQt(settings.value(key).toStringList()); };
        if (!list("inputs").empty()) {
            specs.push_back({list("inputs"), loadChoice(settings), {}, false});
            specs.back().follow = settings.value("follow").toBool();
        }
    }
    return specs;
}

void addRecentFiles(const SourceSpec& spec)
{
    SourceSpec added{{}, spec.columns, {}, false};
    added.follow = spec.follow;
    for (const std::string& input : spec.inputs) {
        const std::string path = pathOf(input);
        const QFileInfo file(QString::fromStdString(path));
        if (!file.isFile() && !file.isDir()) {
            return;
        }
        added.inputs.push_back(file.absoluteFilePath().toStdString() + input.substr(path.size()));
    }
    std::vector<SourceSpec> specs = recentFiles();
    std::erase_if(specs, [&](const SourceSpec& old) { return old.inputs == added.inputs; });
    specs.insert(specs.begin(), added);

    constexpr int most = 10;
    QSettings settings("Tidemark", "Tidemark");
    settings.beginWriteArray("recent");
    for (int i = 0; i < std::min<std::ptrdiff_t>(std::ssize(specs), most); ++i) {
        settings.setArrayIndex(i);
        settings.setValue("inputs", toQt(specs[i].inputs));
        storeChoice(settings, specs[i].columns);
        settings.setValue("follow", specs[i].follow);
    }
    settings.endArray();
}

} // namespace tidemark
