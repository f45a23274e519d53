//! The screen: tabs, the line being typed, the list, the preview, and the keys that apply.

use console::{pad_str, strip_ansi_codes};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Borders};
use strum::VariantArray;

use super::rows::{List, Row, Tab};
use super::state::{Browser, Field};
use super::styled::{self, coloured};
use crate::cli::output;
use crate::model::Kind;
use crate::search::Look;
use crate::text::inline;
use crate::text::search::{Snippet, Terms};

/// From this width on, the preview stands beside the list.
const WIDE: u16 = 140;

/// A row's mark, date and label, before its words.
const LABEL_COLUMNS: usize = 13;
const LEAD_COLUMNS: usize = 2 + 11 + LABEL_COLUMNS + 1;

pub fn screen(frame: &mut Frame, browser: &mut Browser) {
    let parts = [Length(1), Length(1), Fill(1), Length(1), Length(1)];
    let [top, typing, body, notice, bottom] = Layout::vertical(parts).areas(frame.area());
    frame.render_widget(tabs(browser.tab), top);
    typed(frame, browser, typing);
    if browser.is_reading {
        preview(frame, browser, body);
    } else if body.width >= WIDE {
        let [left, right] = Layout::horizontal([Fill(1), Fill(1)]).spacing(1).areas(body);
        list(frame, browser, left);
        preview(frame, browser, right);
    } else {
        let [upper, lower] = Layout::vertical([Percentage(40), Fill(1)]).areas(body);
        list(frame, browser, upper);
        preview(frame, browser, lower);
    }
    match browser.notice.as_str() {
        "" => frame.render_widget(rule(), notice),
        said => frame.render_widget(inline(said).bold(), notice),
    }
    frame.render_widget(keys(browser), bottom);
}

fn rule() -> Block<'static> {
    Block::new().borders(Borders::TOP).border_style(Style::new().dim())
}

fn tabs(current: Tab) -> Line<'static> {
    let tab = |tab: &Tab| match *tab == current {
        true => format!("[{tab}]").bold().reversed(),
        false => format!(" {tab} ").into(),
    };
    Tab::VARIANTS.iter().flat_map(|each| [tab(each), " ".into()]).collect()
}

fn typed(frame: &mut Frame, browser: &Browser, area: Rect) {
    let (prompt, input) = match &browser.edit {
        Some(edit) => match edit.field {
            Field::Text => ("Correct: ", &edit.input),
            Field::Answer => ("Answer: ", &edit.input),
            Field::Guards => ("Guards: ", &edit.input),
        },
        None => ("> ", &browser.search),
    };
    let (text, column) = input.visible(usize::from(area.width).saturating_sub(prompt.len()));
    let text = match browser.edit.as_ref().map(|edit| edit.field) {
        None if text.is_empty() => "type to search".dim(),
        Some(Field::Guards) if text.is_empty() => {
            "none; as in: before npm install, ask git push".dim()
        }
        _ => text.into(),
    };
    frame.render_widget(Line::from(vec![prompt.bold(), text]), area);
    frame.set_cursor_position((area.x + (prompt.len() + column) as u16, area.y));
}

fn list(frame: &mut Frame, browser: &Browser, area: Rect) {
    let Browser { list: List { rows, terms, reading }, chosen, tab, .. } = browser;
    let place =
        if rows.is_empty() { String::new() } else { format!(" {} of {} ", chosen + 1, rows.len()) };
    let block = rule().title_top(Line::from(place.dim()).right_aligned());
    let readings = reading.lines().count() as u16;
    let [above, inside] = Layout::vertical([Length(readings), Fill(1)]).areas(block.inner(area));
    frame.render_widget(block, area);
    frame.render_widget(Text::raw(reading), above);
    if rows.is_empty() {
        let is_blank = browser.search.text().trim().is_empty();
        return frame
            .render_widget(if is_blank { tab.nothing() } else { "Nothing found." }, inside);
    }
    let height = usize::from(inside.height);
    let first = chosen.saturating_sub(height / 2).min(rows.len().saturating_sub(height));
    for ((place, row), area) in rows.iter().enumerate().skip(first).zip(inside.rows()) {
        frame.render_widget(entry(row, terms, place == *chosen, area.width.into()), area);
    }
}

fn entry(row: &Row, terms: &Terms, is_chosen: bool, width: usize) -> Line<'static> {
    let (at, label, words) = row.columns();
    let label =
        pad_str(&inline(&label), LABEL_COLUMNS, console::Alignment::Left, Some("…")).into_owned();
    let words = Snippet::new(&words, terms, width.saturating_sub(LEAD_COLUMNS).max(10));
    let label_style =
        if row.item().is_some() { coloured(Style::new().green()) } else { Style::new().dim() };
    let mut spans = vec![
        if is_chosen { "▶ " } else { "  " }.into(),
        format!("{} ", at.date()).dim(),
        Span::styled(label + " ", label_style),
    ];
    spans.extend(styled::highlighted(&words.marked(str::to_owned), terms, Style::new()));
    Line::from(spans).style(if is_chosen { Style::new().bold() } else { Style::new() })
}

fn preview(frame: &mut Frame, browser: &mut Browser, area: Rect) {
    let inside = rule().inner(area);
    let (width, height) = (usize::from(inside.width), usize::from(inside.height));
    let painted =
        browser.preview.as_ref().map(|shown| shown.render(&Look { width, ..output::look() }));
    let lines = styled::flowed(&painted.unwrap_or_default(), width);
    let is_message = browser.list.rows.get(browser.chosen).is_some_and(Row::is_message);
    let best = || if is_message { best_match(&lines, &browser.list.terms, height) } else { 0 };
    let first = browser.scroll.unwrap_or_else(best).min(lines.len().saturating_sub(height));
    browser.scroll = Some(first);

    let last = lines.len().min(first + height);
    let place = if lines.len() > height {
        format!(" lines {}-{last} of {} · PgUp PgDn ", first + 1, lines.len())
    } else {
        String::new()
    };
    frame.render_widget(rule().title_top(Line::from(place.dim()).right_aligned()), area);
    let shown = lines[first..last].iter().map(|line| styled::line(line, &browser.list.terms));
    frame.render_widget(shown.collect::<Text>(), inside);
}

/// Where to start so that the line with the most terms is in view.
fn best_match(lines: &[String], terms: &Terms, height: usize) -> usize {
    let count = |place: &usize| terms.count_in(&strip_ansi_codes(&lines[*place]));
    let best = (0..lines.len()).rev().max_by_key(count).unwrap_or(0);
    if best < height { 0 } else { best - height / 3 }
}

fn keys(browser: &Browser) -> Line<'static> {
    let mut keys = Vec::new();
    if let Some(edit) = &browser.edit {
        keys.extend([("Enter", "save"), ("Esc", "cancel"), ("^U", "clear")]);
        let has_options = edit.field == Field::Answer && !edit.item.details.options.is_empty();
        keys.extend(has_options.then_some(("1, 2…", "an option")));
    } else {
        keys.push(if browser.is_reading { ("↑↓", "scroll") } else { ("Tab", "next") });
        match browser.item() {
            Some(item) if item.kind == Kind::Question => {
                keys.extend([("^A", "answer"), ("^E", "correct"), ("^D", "drop")]);
            }
            Some(item) => {
                let pin = if item.pinned { "unpin" } else { "pin" };
                keys.extend([("^P", pin), ("^E", "correct"), ("^D", "delete")]);
                keys.extend(item.kind.is_rule().then_some(("^G", "guard")));
                // The key always works, but beside those of the list it would not fit in 80 columns.
                let may_be_global = browser.is_reading && item.kind.is_rule() && !item.global;
                keys.extend(may_be_global.then_some(("^O", "make global")));
            }
            None => {}
        }
        keys.extend((!browser.made.is_empty()).then_some(("^Z", "undo")));
        match browser.is_reading {
            true => keys.push(("Esc", "back")),
            false => keys.extend([("Enter", "read"), ("Esc", "quit")]),
        }
    }
    keys.into_iter().flat_map(|(key, does)| [key.bold(), format!(" {does}  ").dim()]).collect()
}
