#include "ui/editor/code_view.h"

#include "ui/plots/parts/theme.h"

#include <Qsci/qscilexercpp.h>

#include <QApplication>
#include <QFontDatabase>

#include <array>

namespace tidemark {
namespace {

/// The graver a message, the higher the number of its marker, which puts it on top.
int markerOf(CompilerMessage::Kind kind)
{
    return static_cast<int>(CompilerMessage::Kind::Note) - static_cast<int>(kind);
}

constexpr std::array markerRoles = {quietRole, attentionRole, errorRole};
/// A message's annotation has this style plus the number of its marker.
constexpr int firstMessageStyle = 200;

class PredictorLexer final : public QsciLexerCPP {
public:
    using QsciLexerCPP::QsciLexerCPP;

    const char* keywords(int set) const override
    {
        static const QByteArray language = QByteArray(QsciLexerCPP::keywords(1)) +
                                           " alignas alignof concept consteval constexpr constinit decltype noexcept "
                                           "nullptr requires static_assert __device__ __host__ __shared__ __constant__";
        if (set == 1) {
            return language.constData();
        }
        return set == 2 ? "TIDEMARK_OUTPUTS TIDEMARK_DOUBLE_OUTPUTS Fleet Outputs Predictor measure predict scan "
                          "gridThread gridSize reduceBlock scanBlocks scanThreads"
                        : nullptr;
    }
};

QsciScintilla::EolMode eolModeOf(PredictorDocument::LineEnd end)
{
    if (end == PredictorDocument::LineEnd::Lf) {
        return QsciScintilla::EolUnix;
    }
    return end == PredictorDocument::LineEnd::CrLf ? QsciScintilla::EolWindows : QsciScintilla::EolMac;
}

} // namespace

CodeView::CodeView()
{
    setObjectName("code");
    setAccessibleName(tr("The predictor's text"));
    setUtf8(true);
    setLexer(new PredictorLexer(this));
    setAutoIndent(true);
    setIndentationsUseTabs(false);
    setTabWidth(4);
    setBackspaceUnindents(true);
    setBraceMatching(SloppyBraceMatch);
    setCaretLineVisible(true);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    setAnnotationDisplay(AnnotationIndented);
    setMarginLineNumbers(0, true);
    // The kinds differ in shape too, for those who cannot tell the colours apart.
    markerDefine(Circle, markerOf(CompilerMessage::Kind::Error));
    markerDefine(RightTriangle, markerOf(CompilerMessage::Kind::Warning));
    markerDefine(Minus, markerOf(CompilerMessage::Kind::Note));
    applyColours();
    connect(this, &QsciScintilla::linesChanged, this, &CodeView::fitLineNumbers);
    connect(this, &QsciScintillaBase::SCN_ZOOM, this, &CodeView::fitLineNumbers);
}

void CodeView::applyColours()
{
    const QPalette colours = QApplication::palette();
    const bool dark = currentTheme() == Theme::Dark;
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(std::max(font.pointSizeF(), QApplication::font().pointSizeF()));
    lexer()->setFont(font);
    lexer()->setPaper(colours.color(QPalette::Base));
    lexer()->setColor(colours.color(QPalette::Text));
    const auto paint = [this](const QColor& colour, std::initializer_list<int> styles) {
        for (const int style : styles) {
            lexer()->setColor(colour, style);
        }
    };
    using Lexer = QsciLexerCPP;
    paint(colours.color(quietRole), {Lexer::Comment, Lexer::CommentLine, Lexer::CommentDoc, Lexer::CommentLineDoc,
                                     Lexer::CommentDocKeyword, Lexer::CommentDocKeywordError});
    paint(colours.color(QPalette::Link), {Lexer::Keyword, Lexer::PreProcessor});
    paint(QColor(dark ? 0xd2a8ff : 0x7a3ea8), {Lexer::KeywordSet2});
    paint(QColor(dark ? 0x5fd3a8 : 0x00735a),
          {Lexer::Number, Lexer::DoubleQuotedString, Lexer::SingleQuotedString, Lexer::RawString});

    SendScintilla(SCI_STYLESETFORE, STYLE_DEFAULT, colours.color(QPalette::Text));
    setMarginsFont(font);
    setMarginsBackgroundColor(colours.color(QPalette::Window));
    setMarginsForegroundColor(colours.color(quietRole));
    setCaretForegroundColor(colours.color(QPalette::Text));
    setCaretLineBackgroundColor(colours.color(QPalette::AlternateBase));
    setSelectionBackgroundColor(colours.color(QPalette::Highlight));
    setSelectionForegroundColor(colours.color(QPalette::HighlightedText));
    setMatchedBraceForegroundColor(colours.color(QPalette::Text));
    setMatchedBraceBackgroundColor(themed(QColor(0xc4, 0xdf, 0xf3)));
    setUnmatchedBraceForegroundColor(colours.color(errorRole));
    setUnmatchedBraceBackgroundColor(colours.color(QPalette::Base));
    for (int marker = 0; marker < std::ssize(markerRoles); ++marker) {
        const QColor colour = colours.color(markerRoles.at(marker));
        setMarkerForegroundColor(colour, marker);
        setMarkerBackgroundColor(colour, marker);
        SendScintilla(SCI_STYLESETFORE, firstMessageStyle + marker, colour);
        SendScintilla(SCI_STYLESETBACK, firstMessageStyle + marker, colours.color(QPalette::Window));
    }
    for (const int style : {int{STYLE_BRACELIGHT}, int{STYLE_BRACEBAD}, firstMessageStyle, firstMessageStyle + 1,
                            firstMessageStyle + 2}) {
        SendScintilla(SCI_STYLESETFONT, style, font.family().toUtf8().constData());
        SendScintilla(SCI_STYLESETSIZE, style, font.pointSize());
    }
    fitLineNumbers();
}

void CodeView::changeEvent(QEvent* event)
{
    QsciScintilla::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && lexer() != nullptr) {
        applyColours();
    }
}

void CodeView::fitLineNumbers()
{
    setMarginWidth(0, QString::number(std::max(lines(), 10) * 10));
}

void CodeView::load(const PredictorDocument& document, Loading loading)
{
    const QSignalBlocker quiet(this);
    const int top = firstVisibleLine();
    int line = 0;
    int index = 0;
    getCursorPosition(&line, &index);
    beginUndoAction();
    SendScintilla(SCI_CLEARALL);
    SendScintilla(SCI_APPENDTEXT, document.text().size(), document.text().constData());
    endUndoAction();
    setEolMode(eolModeOf(document.lineEnd()));
    setScrollWidth(1);
    if (loading == Loading::NewDocument) {
        SendScintilla(SCI_EMPTYUNDOBUFFER);
    } else {
        SendScintilla(SCI_GOTOLINE, line);
        setFirstVisibleLine(top);
    }
    fitLineNumbers();
}

void CodeView::clearMarks()
{
    markerDeleteAll();
    clearAnnotations();
}

int CodeView::mark(const CompilerMessage& message)
{
    const int line = std::min(message.line, lines()) - 1;
    const int marker = markerOf(message.kind);
    if (markersAtLine(line) >> marker == 0) { // A line shows the first of its gravest messages.
        annotate(line, message.text, firstMessageStyle + marker);
    }
    return markerAdd(line, marker);
}

void CodeView::goToMark(int handle, int column)
{
    if (const int line = markerLine(handle); line >= 0) {
        SendScintilla(SCI_GOTOPOS, column > 0 ? SendScintilla(SCI_FINDCOLUMN, line, column - 1)
                                              : SendScintilla(SCI_GETLINEINDENTPOSITION, line));
        SendScintilla(SCI_VERTICALCENTRECARET);
    }
    setFocus();
}

} // namespace tidemark
