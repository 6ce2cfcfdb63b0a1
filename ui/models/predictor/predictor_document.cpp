#include "ui/models/predictor/predictor_document.h"

#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/formats/text/line_splitter.h"
#include "ui/models/predictor/predictor_examples.h"
#include "ui/models/save_file.h"

#include <QDateTime>
#include <QDir>
#include <QSettings>

#include <utility>

namespace tidemark {
namespace {

constexpr QByteArrayView utf8Mark = "\xEF\xBB\xBF";
constexpr auto draftSetting = "predictorDraft";

QByteArray bytesIn(const QString& path)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        throw std::runtime_error((path + ": " + file.errorString()).toStdString());
    }
    return file.readAll();
}

} // namespace

PredictorDocument PredictorDocument::fromExample(const QString& name)
{
    PredictorDocument document;
    document.m_name = name;
    document.m_text = document.m_savedText = predictorExample(name);
    return document;
}

PredictorDocument PredictorDocument::fromFile(const QString& path)
{
    readPredictor(path.toStdString(), decodeText); // It refuses what is too long, not text, or not a plain file.
    const QByteArray bytes = bytesIn(path);
    PredictorDocument document;
    document.m_marked = QStringConverter::encodingForData(bytes);
    if (!document.m_marked || document.m_marked == QStringConverter::Utf8) {
        document.m_text = bytes.mid(document.m_marked ? utf8Mark.size() : 0);
    } else {
        document.m_text = QString(QStringDecoder(*document.m_marked).decode(bytes)).toUtf8();
    }
    if (document.encoded() != bytes) {
        throw std::runtime_error(path.toStdString() + ": it is not in the encoding that its byte-order mark names");
    }
    document.noteSaved(path, bytes);
    return document;
}

QByteArray PredictorDocument::encoded() const
{
    if (!m_marked || m_marked == QStringConverter::Utf8) {
        return m_marked ? utf8Mark.toByteArray() + m_text : m_text;
    }
    const QString text = QChar(QChar::ByteOrderMark) + QString::fromUtf8(m_text);
    return QStringEncoder(*m_marked).encode(text);
}

void PredictorDocument::noteSaved(const QString& path, const QByteArray& bytes)
{
    m_path = QDir::current().absoluteFilePath(path);
    m_name = QFileInfo(path).fileName();
    m_savedText = m_text;
    m_savedBytes = bytes;
    m_savedHash = std::hash<std::string>()(decodeText(bytes.toStdString()));
    m_gone = m_inConflict = false;
}

bool PredictorDocument::isAt(const QString& path) const
{
    if (m_path.isEmpty() || path.isEmpty()) {
        return false;
    }
    const QString real = QFileInfo(m_path).canonicalFilePath();
    return m_path == QDir::current().absoluteFilePath(path) ||
           (!real.isEmpty() && real == QFileInfo(path).canonicalFilePath());
}

bool PredictorDocument::isHeader() const
{
    return QStringList{"h", "hh", "hpp", "cuh", "inc", "inl"}.contains(QFileInfo(m_name).suffix());
}

PredictorDocument::LineEnd PredictorDocument::lineEnd() const
{
    const qsizetype lf = m_text.indexOf('\n');
    const qsizetype cr = m_text.indexOf('\r');
    if (cr < 0 || (lf >= 0 && lf < cr)) {
        return LineEnd::Lf;
    }
    return lf == cr + 1 ? LineEnd::CrLf : LineEnd::Cr;
}

bool PredictorDocument::canSaveInPlace() const
{
    return !m_path.isEmpty() && !isInstalledExample(m_path);
}

bool PredictorDocument::hasChangedOnDisk() const
{
    QFile file(m_path);
    return QFileInfo(m_path).isFile() && file.open(QIODevice::ReadOnly) &&
           file.read(m_savedBytes.size() + 1) != m_savedBytes;
}

PredictorDocument::DiskNews PredictorDocument::checkDisk()
{
    const bool wasGone = std::exchange(m_gone, !m_path.isEmpty() && !QFileInfo(m_path).isFile());
    if (m_gone) {
        return wasGone ? DiskNews::None : DiskNews::Gone;
    }
    if (!hasChangedOnDisk()) {
        m_inConflict = false;
        return DiskNews::None;
    }
    const auto conflict = [this] { return std::exchange(m_inConflict, true) ? DiskNews::None : DiskNews::Conflict; };
    if (m_text != m_savedText) {
        return conflict();
    }
    try {
        *this = fromFile(m_path);
        return DiskNews::Reloaded;
    } catch (const std::runtime_error&) {
        return conflict();
    }
}

void PredictorDocument::saveAs(const QString& path)
{
    if (isInstalledExample(path)) {
        throw std::runtime_error(path.toStdString() + " is one of Tidemark's examples; save yours under another name");
    }
    const QByteArray bytes = encoded();
    saveFile(path, bytes);
    noteSaved(path, bytes);
}

void PredictorDocument::keepAsDraft()
{
    if (!isUnsaved()) {
        return;
    }
    QSettings settings("Tidemark", "Tidemark");
    const QDir folder(QFileInfo(settings.fileName()).dir().filePath("drafts"));
    folder.mkpath(".");
    saveAs(folder.filePath(QDateTime::currentDateTime().toString("yyyy-MM-dd-hhmmss.zzz-") + m_name));
    settings.setValue(draftSetting, m_path);
}

QString PredictorDocument::takeDraft()
{
    QSettings settings("Tidemark", "Tidemark");
    const QString path = settings.value(draftSetting).toString();
    if (!path.isEmpty()) {
        settings.remove(draftSetting);
    }
    return QFileInfo::exists(path) ? path : QString();
}

} // namespace tidemark
