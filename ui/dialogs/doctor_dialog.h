#pragma once

#include <QDialog>

namespace tidemark {

/// Runs `program doctor` for this card, and shows its report. It deletes itself when it is closed.
QDialog* createDoctorDialog(int device, const QString& program, QWidget* parent);

} // namespace tidemark
