#pragma once

class QWidget;

namespace tidemark {

class Monitor;

/// A bar that names the sources that are in trouble, for as long as they are. Once dismissed, it comes back with the
/// next trouble that begins.
QWidget* createSourceNotice(Monitor& monitor);

} // namespace tidemark
