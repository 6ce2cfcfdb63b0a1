#include "ui/dialogs/speed_box.h"

#include "engine/sources/source_spec.h"

namespace tidemark {

SpeedBox::SpeedBox()
{
    setObjectName("speed");
    setEditable(true);
    setCompleter(nullptr); // It would complete a typed 6 to 60.
    addItems({tr("automatic"), "0.01", "0.1", "1", "10", "60", "3600", "86400", "max"});
    setToolTip(tr("Data time for each unit of real time. Automatic plays a file in a minute."));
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
