#pragma once

#include <QString>
#include <QStringConverter>

#include <optional>

namespace tidemark {

/// The text in the predictor's editor, and its file. What the user has not edited is saved byte for byte.
class PredictorDocument {
public:
    enum class LineEnd { Lf, CrLf, Cr };
    enum class DiskNews { None, Reloaded, Conflict, Gone };

    /// It has no file until it is saved.
    static PredictorDocument fromExample(const QString& name);
    /// Throws std::runtime_error.
    static PredictorDocument fromFile(const QString& path);

    /// Absolute, or empty.
    const QString& path() const { return m_path; }
    const QString& name() const { return m_name; }
    bool isAt(const QString& path) const;
    /// Whether it is named as a file that predictors include.
    bool isHeader() const;

    /// UTF-8, with the file's own line ends. Bytes that are not UTF-8 are kept.
    const QByteArray& text() const { return m_text; }
    void setText(const QByteArray& text) { m_text = text; }
    /// That of the first line, for new lines.
    LineEnd lineEnd() const;

    /// Whether dropping it would lose something.
    bool isUnsaved() const { return m_text != m_savedText || m_gone; }
    /// As PredictorVersion::textHash, for the text that was last read or saved.
    std::size_t savedHash() const { return m_savedHash; }
    /// False if it has no file, or is an installed example.
    bool canSaveInPlace() const;
    /// Whether another program has written the file since it was read or saved.
    bool hasChangedOnDisk() const;
    /// Reads a changed file again, unless that would lose edits. It tells of a conflict or a loss only once.
    DiskNews checkDisk();

    /// Throws std::runtime_error, and then leaves the document and the file as they were.
    void saveAs(const QString& path);
    /// Saves unsaved text beside the user's settings, for when there is no chance to ask. Throws std::runtime_error.
    void keepAsDraft();
    /// The path of the last such draft, once.
    static QString takeDraft();

private:
    QByteArray encoded() const;
    void noteSaved(const QString& path, const QByteArray& bytes);

    QString m_path;
    QString m_name;
    QByteArray m_text;
    QByteArray m_savedText;
    QByteArray m_savedBytes;
    std::size_t m_savedHash = 0;
    /// What the file's byte-order mark says, if it has one.
    std::optional<QStringConverter::Encoding> m_marked;
    bool m_gone = false;
    bool m_inConflict = false;
};

} // namespace tidemark
