#include "ui/dialogs/speed_box.h"

#include "engine/settings/settings_table.h"
#include "ui/models/display_text.h"

namespace tidemark {

SpeedBox::SpeedBox()
{
    setObjectName("speed");
    setEditable(true);
    setCompleter(nullptr); // A completer would turn a typed 6 into 60.
    const DialogField& field = settingNamed("speed").field;
    addItems(QStringList(field.hint) + toQt(field.offers()));
    setToolTip(field.toolTip);
}

std::optional<double> SpeedBox::speed() const
{
    const QString text = currentText().trimmed();
    return text.isEmpty() || text == itemText(0) ? std::nullopt : std::optional(parseSpeed(text.toStdString()));
}

void SpeedBox::setSpeed(std::optional<double> speed)
{
    setCurrentText(speed ? QString::fromStdString(formatSpeed(*speed)) : itemText(0));
}

} // namespace tidemark
