//! One line of text that is being typed.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::text::inert;

pub struct Input {
    text: String,
    /// In bytes.
    cursor: usize,
}

impl Input {
    pub fn new(text: String) -> Self {
        Self { cursor: text.len(), text }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn insert(&mut self, text: &str) {
        let text = text.replace(char::is_control, " ");
        self.text.insert_str(self.cursor, &text);
        self.cursor += text.len();
    }

    pub fn press(&mut self, key: KeyEvent) {
        let (before, after) = self.text.split_at(self.cursor);
        let previous = self.cursor - before.graphemes(true).next_back().map_or(0, str::len);
        let next = self.cursor + after.graphemes(true).next().map_or(0, str::len);
        let word = before.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len();
        // With Alt as well, it is how some keyboards type a plain character.
        match (key.code, key.modifiers == KeyModifiers::CONTROL) {
            (KeyCode::Char('u'), true) => self.cut(0, self.cursor),
            (KeyCode::Char('w'), true) => self.cut(word, self.cursor),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => self.cut(previous, self.cursor),
            (KeyCode::Delete, _) => self.cut(self.cursor, next),
            (KeyCode::Left, _) => self.cursor = previous,
            (KeyCode::Right, _) => self.cursor = next,
            (KeyCode::Home, _) => self.cursor = 0,
            (KeyCode::End, _) => self.cursor = self.text.len(),
            (KeyCode::Char(letter), false) => self.insert(&letter.to_string()),
            _ => {}
        }
    }

    /// What to show in so many columns, and the cursor's column in that.
    pub fn visible(&self, width: usize) -> (String, usize) {
        let shown = |text: &str| inert(&text.replace(char::is_control, " ")).into_owned();
        let (before, mut column) = (shown(&self.text[..self.cursor]), 0);
        let fits = |piece: &&str| {
            let has_room = column + piece.width() < width;
            column += if has_room { piece.width() } else { 0 };
            has_room
        };
        let bytes: usize = before.graphemes(true).rev().take_while(fits).map(str::len).sum();
        (format!("{}{}", &before[before.len() - bytes..], shown(&self.text[self.cursor..])), column)
    }

    fn cut(&mut self, start: usize, end: usize) {
        self.text.drain(start..end);
        self.cursor = start;
    }
}
