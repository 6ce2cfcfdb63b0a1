#pragma once

#include "engine/formats/row.h"
#include "engine/sources/source_spec.h"

#include <QWidget>

namespace tidemark {

/// The part of the source dialog that belongs to one kind of source.
class SourceForm : public QWidget {
    Q_OBJECT

public:
    virtual QString title() const = 0;
    /// Shows the source and returns true if it is of this form's kind.
    virtual bool load(const SourceSpec& spec) = 0;
    /// Fills in the inputs and columns. Throws std::invalid_argument.
    virtual void store(SourceSpec& spec) const = 0;
    /// Whether its sources have a speed to choose.
    virtual bool isPaced() const { return true; }
    /// Passes on the columns that the preview has found.
    virtual void offerColumns(const Layout& /*layout*/) {}
    /// Whether its inputs can be previewed before they are opened.
    virtual bool hasPreview() const { return false; }
    virtual void loadChoice(const ColumnChoice& /*choice*/) {}

signals:
    void changed();
};

SourceForm* createFilesForm();
SourceForm* createSimForm(const std::string& model, const QString& title);
/// Creates a form for each kind of live source that has a URL.
QList<SourceForm*> createLinkForms();

} // namespace tidemark
