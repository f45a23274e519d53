//! Turns what the plain commands would print into lines of the screen.

use console::AnsiCodeIterator;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::cli::output::{FAINT, ID, STRONG};
use crate::text::search::Terms;

/// Colour only decorates: all that matters is also told by weight or by a mark.
pub fn coloured(style: Style) -> Style {
    let is_wanted =
        anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
    if is_wanted { style } else { Style { fg: None, ..style } }
}

/// One line, with its matches set off.
pub fn line(painted: &str, terms: &Terms) -> Line<'static> {
    let styles = [
        (ID, coloured(Style::new().yellow())),
        (STRONG, Style::new().bold()),
        (FAINT, Style::new().dim()),
    ];
    let (mut spans, mut style) = (Vec::new(), Style::new());
    for (piece, is_code) in AnsiCodeIterator::new(painted) {
        if is_code {
            let known = styles.iter().find(|(printed, _)| printed.to_string() == piece);
            style = known.map_or(Style::new(), |(_, style)| *style);
        } else {
            spans.extend(highlighted(piece, terms, style));
        }
    }
    spans.into()
}

pub fn highlighted(text: &str, terms: &Terms, style: Style) -> Vec<Span<'static>> {
    let (mut spans, mut done) = (Vec::new(), 0);
    for (place, _) in terms.find(text) {
        if place.start >= done {
            spans.push(Span::styled(text[done..place.start].to_owned(), style));
            done = place.end;
            spans.push(Span::styled(
                text[place].to_owned(),
                coloured(style.bold().underlined().cyan()),
            ));
        }
    }
    spans.push(Span::styled(text[done..].to_owned(), style));
    spans
}

/// Long lines are broken, even within a word, and keep their indent.
pub fn flowed(painted: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for line in painted.replace('\t', "    ").lines() {
        let indent = " ".repeat((line.len() - line.trim_start_matches(' ').len()).min(width / 2));
        let layout = textwrap::Options::new(width.max(1)).subsequent_indent(&indent);
        let layout = layout.word_splitter(textwrap::WordSplitter::NoHyphenation);
        lines.extend(textwrap::wrap(line, layout).into_iter().map(String::from));
    }
    lines
}
