#pragma once

#include "engine/formats/reading_options.h"

#include <QStringList>

#include <map>

class QFormLayout;
class QWidget;

namespace tidemark {

class SourceForm;

/// The rows of a form for the reading options that do not name columns.
class OptionFields {
public:
    /// Adds them to the layout of `form`, which is told of changes. Those for raw binary come only `withBinary`.
    OptionFields(SourceForm& form, QFormLayout& layout, bool withBinary);

    void load(const ColumnChoice& choice);
    /// Throws UsageError.
    ColumnChoice addedTo(const ColumnChoice& columns) const;
    /// The details of raw binary are shown once they apply or have been filled in.
    void showBinaryDetails(bool isNumpy);

private:
    QWidget* addSwitch(const char* option, const QString& label);
    QWidget* addText(const char* option, const QString& hint, const QStringList& offers = {});
    /// Returns the row's field.
    QWidget* addPair(const QString& label, QWidget* first, const QString& secondLabel, QWidget* second);
    QWidget* keep(const char* option, QWidget* field);

    SourceForm& m_form;
    QFormLayout& m_layout;
    std::map<std::string, QWidget*> m_fields;
    QList<QWidget*> m_binaryDetails;
};

} // namespace tidemark
