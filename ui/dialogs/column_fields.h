#pragma once

#include "engine/formats/row.h"
#include "ui/dialogs/option_fields.h"

#include <QStringList>

class QComboBox;
class QFormLayout;

namespace tidemark {

class SourceForm;

/// The rows of a form that choose columns, and the other reading options.
class ColumnFields {
public:
    /// Adds the rows to the layout. Every edit makes `form` emit changed().
    ColumnFields(SourceForm& form, QFormLayout& layout, bool withBinary = false);

    void load(const ColumnChoice& choice);
    /// Throws UsageError.
    ColumnChoice choice() const;
    void offer(const Layout& layout);

private:
    QComboBox* m_value;
    QComboBox* m_station;
    QComboBox* m_time;
    OptionFields m_options;
    QStringList m_offered;
};

} // namespace tidemark
