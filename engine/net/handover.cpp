#include "engine/net/handover.h"

#include "engine/net/link_error.h"

#include <QDataStream>
#include <QFile>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <map>
#include <mutex>

namespace tidemark::handover {
namespace {

/// It has the number of a file in memory, which lists the items.
constexpr const char* variable = "TIDEMARK_HANDOVER";

struct Shelf {
    std::atomic<bool> isPossible = false;
    std::atomic<bool> isUnderWay = false;
    std::mutex mutex;
    std::multimap<std::string, Item> items;
};

Shelf& shelf()
{
    static Shelf one;
    return one;
}

void readItems(QDataStream& stream)
{
    QByteArray name;
    stream >> name;
    prctl(PR_SET_NAME, name.constData()); // It would be "exe".
    while (!stream.atEnd() && stream.status() == QDataStream::Ok) {
        QByteArray key;
        int number = -1;
        QByteArrayList texts;
        stream >> key >> number >> texts;
        Item item;
        if (number >= 0 && fcntl(number, F_SETFD, FD_CLOEXEC) == 0) {
            item.descriptor = {number, ""};
        }
        std::ranges::transform(texts, std::back_inserter(item.texts), &QByteArray::toStdString);
        shelf().items.emplace(key.toStdString(), std::move(item));
    }
}

void writeItems(QDataStream& stream)
{
    std::array<char, 17> name = {};
    prctl(PR_GET_NAME, name.data());
    stream << QByteArray(name.data());
    for (const auto& [key, item] : shelf().items) {
        QByteArrayList texts;
        std::ranges::transform(item.texts, std::back_inserter(texts), &QByteArray::fromStdString);
        stream << QByteArray::fromStdString(key) << item.descriptor.get() << texts;
        if (item.descriptor) {
            fcntl(item.descriptor.get(), F_SETFD, 0);
        }
    }
}

} // namespace

void prepare()
{
    const std::scoped_lock lock(shelf().mutex);
    shelf().isPossible = true;
    bool isSet = false;
    const int number = qEnvironmentVariableIntValue(variable, &isSet);
    qunsetenv(variable);
    if (QFile list; isSet && list.open(number, QIODevice::ReadOnly, QFile::AutoCloseHandle) && list.seek(0)) {
        QDataStream stream(&list);
        readItems(stream);
    }
}

bool isPossible()
{
    return shelf().isPossible;
}

void begin()
{
    dropRest();
    shelf().isUnderWay = true;
}

bool isUnderWay()
{
    return shelf().isUnderWay;
}

void leave(const std::string& key, int descriptor, std::vector<std::string> texts)
{
    Item item{{}, std::move(texts)};
    if (descriptor >= 0) {
        item.descriptor = {fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "cannot keep a link open"};
    }
    const std::scoped_lock lock(shelf().mutex);
    shelf().items.emplace(key, std::move(item));
}

void restartProgram()
{
    const std::scoped_lock lock(shelf().mutex);
    const Descriptor file(memfd_create("handover", 0), "cannot restart");
    QFile list;
    QFile commandLine("/proc/self/cmdline");
    if (!list.open(file.get(), QIODevice::WriteOnly) || !commandLine.open(QIODevice::ReadOnly)) {
        throw systemError("cannot restart");
    }
    QDataStream stream(&list);
    writeItems(stream);
    list.close();
    qputenv(variable, QByteArray::number(file.get()));

    QByteArrayList words = commandLine.readAll().chopped(1).split('\0');
    std::vector<char*> arguments;
    for (QByteArray& word : words) {
        arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);
    execv("/proc/self/exe", arguments.data()); // That is this program, even if a package has replaced its file.
    throw systemError("cannot restart");
}

std::vector<Item> take(const std::string& key)
{
    const std::scoped_lock lock(shelf().mutex);
    std::vector<Item> taken;
    const auto [first, last] = shelf().items.equal_range(key);
    if (!shelf().isUnderWay) {
        std::transform(first, last, std::back_inserter(taken), [](auto& entry) { return std::move(entry.second); });
        shelf().items.erase(first, last);
    }
    return taken;
}

void dropRest()
{
    const std::scoped_lock lock(shelf().mutex);
    shelf().items.clear();
}

} // namespace tidemark::handover
