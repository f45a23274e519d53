//! Where the person is, and what each key does there. Letters always type, so commands take Ctrl.

use std::ops::ControlFlow;

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use strum::VariantArray;

use super::change::{Change, Made, guards_line};
use super::input::Input;
use super::rows::{List, Row, Tab};
use crate::app::App;
use crate::error::{Fault, Result};
use crate::model::{Item, Kind};
use crate::search::show::Shown;
use crate::standing::Here;

/// The lines that Page Down moves the preview by.
const PAGE: usize = 8;

pub struct Browser {
    pub tab: Tab,
    pub search: Input,
    pub list: List,
    pub chosen: usize,
    pub preview: Option<Shown>,
    /// The preview's first line; none until it has been drawn, which looks for the best match.
    pub scroll: Option<usize>,
    /// Whether the preview has the whole screen.
    pub is_reading: bool,
    pub edit: Option<Edit>,
    /// What the last key did, or why it could not.
    pub notice: String,
    pub made: Vec<Made>,
    are_rows_stale: bool,
    /// Kept while the person types, since a year's questions take longer to read than a keystroke.
    backlog: Option<Vec<Item>>,
}

/// A change that is being typed.
pub struct Edit {
    pub item: Item,
    pub field: Field,
    pub input: Input,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Text,
    Answer,
    Guards,
}

impl Browser {
    pub fn new(words: String) -> Self {
        Self {
            tab: Tab::Search,
            search: Input::new(words),
            list: List::default(),
            chosen: 0,
            preview: None,
            scroll: None,
            is_reading: false,
            edit: None,
            notice: String::new(),
            made: Vec::new(),
            are_rows_stale: true,
            backlog: None,
        }
    }

    pub fn item(&self) -> Option<&Item> {
        self.list.rows.get(self.chosen)?.item()
    }

    pub fn handle(&mut self, event: Event, app: &mut App) -> ControlFlow<()> {
        let key = match event {
            Event::Key(key) if !key.is_release() => key,
            Event::Paste(text) => {
                self.type_with(|input| input.insert(&text));
                return ControlFlow::Continue(());
            }
            _ => return ControlFlow::Continue(()),
        };
        let is_idle = self.edit.is_none() && !self.is_reading;
        if command(key) == Some('c') || (key.code == KeyCode::Esc && is_idle) {
            return ControlFlow::Break(());
        }
        self.notice.clear();
        let outcome =
            if self.edit.is_some() { self.edit_key(key, app) } else { self.key(key, app) };
        self.report(outcome);
        ControlFlow::Continue(())
    }

    /// Reads what is to be drawn, if the keys have changed that.
    pub fn refresh(&mut self, app: &App) {
        let outcome = self.relist(app).and_then(|()| {
            if let Some(row) = self.list.rows.get(self.chosen).filter(|_| self.preview.is_none()) {
                self.preview = Some(row.shown(app)?);
            }
            Ok(())
        });
        self.report(outcome);
        let mut warnings = app.take_warnings().into_iter();
        self.report(warnings.find(|warning| warning.fault != Fault::ReadOnly).map_or(Ok(()), Err));
    }

    fn key(&mut self, key: KeyEvent, app: &mut App) -> Result<()> {
        let scroll = self.scroll.unwrap_or(0);
        match (key.code, command(key)) {
            (KeyCode::Tab, _) => self.turn_tab(1),
            (KeyCode::BackTab, _) => self.turn_tab(Tab::VARIANTS.len() - 1),
            (KeyCode::Enter | KeyCode::Esc, _) => self.is_reading = !self.is_reading,
            (KeyCode::PageDown, _) => self.scroll = Some(scroll + PAGE),
            (KeyCode::PageUp, _) => self.scroll = Some(scroll.saturating_sub(PAGE)),
            (KeyCode::Down, _) if self.is_reading => self.scroll = Some(scroll + 1),
            (KeyCode::Up, _) if self.is_reading => self.scroll = Some(scroll.saturating_sub(1)),
            (KeyCode::Down, _) => self.choose(self.chosen + 1),
            (KeyCode::Up, _) => self.choose(self.chosen.saturating_sub(1)),
            (_, Some('z')) => return self.undo(app),
            (_, Some(letter @ ('p' | 'e' | 'd' | 'a' | 'g' | 'o'))) => {
                return self.act(letter, app);
            }
            _ => self.type_with(|input| input.press(key)),
        }
        Ok(())
    }

    fn act(&mut self, letter: char, app: &mut App) -> Result<()> {
        self.relist(app)?;
        let Some(item) = self.item().cloned() else { return Ok(()) };
        let (field, text) = match letter {
            'p' => return self.make(Change::Pin, &item, app),
            'd' => return self.make(Change::Delete, &item, app),
            'o' if item.kind.is_rule() => {
                let rules = Here::of(app).global_rules();
                if item.global || rules.iter().any(|rule| rule.id == item.id) {
                    "It is one of your global rules already.".clone_into(&mut self.notice);
                    return Ok(());
                }
                return self.make(Change::MakeGlobal, &item, app);
            }
            'e' => (Field::Text, item.text.clone()),
            'a' if item.kind == Kind::Question => (Field::Answer, String::new()),
            'g' if item.kind.is_rule() => (Field::Guards, guards_line(&item)),
            _ => return Ok(()),
        };
        self.edit = Some(Edit { item, field, input: Input::new(text) });
        Ok(())
    }

    fn edit_key(&mut self, key: KeyEvent, app: &mut App) -> Result<()> {
        match (key.code, &self.edit) {
            (KeyCode::Enter, Some(Edit { item, field, input })) => {
                let (item, text) = (item.clone(), input.text().trim().to_owned());
                if *field == Field::Answer {
                    // A number picks that option, as in `questions review`.
                    let option = text
                        .parse::<usize>()
                        .ok()
                        .and_then(|n| item.details.options.get(n.checked_sub(1)?));
                    self.make(Change::Answer(option.cloned().unwrap_or(text)), &item, app)?;
                } else if *field == Field::Guards {
                    self.make(Change::Guard(text), &item, app)?;
                } else if text != item.text {
                    self.make(Change::Correct(text), &item, app)?;
                }
                self.edit = None;
            }
            (KeyCode::Esc, _) => self.edit = None,
            _ => self.type_with(|input| input.press(key)),
        }
        Ok(())
    }

    fn type_with(&mut self, change: impl FnOnce(&mut Input)) {
        if let Some(edit) = &mut self.edit {
            return change(&mut edit.input);
        }
        let before = self.search.text().trim().to_owned();
        change(&mut self.search);
        if self.search.text().trim() != before {
            self.start_over();
        }
    }

    fn make(&mut self, change: Change, item: &Item, app: &mut App) -> Result<()> {
        let made = change.make(app, item)?;
        (self.notice, self.are_rows_stale) = (made.account(), true);
        self.backlog = None;
        self.made.push(made);
        Ok(())
    }

    fn undo(&mut self, app: &mut App) -> Result<()> {
        let Some(made) = self.made.last() else {
            "Nothing to undo.".clone_into(&mut self.notice);
            return Ok(());
        };
        made.undo(app)?;
        (self.notice, self.are_rows_stale) = (format!("Undone. {}", made.account()), true);
        self.backlog = None;
        self.made.pop();
        Ok(())
    }

    fn turn_tab(&mut self, steps: usize) {
        self.tab = Tab::VARIANTS[(self.tab as usize + steps) % Tab::VARIANTS.len()];
        self.backlog = None;
        self.start_over();
    }

    fn start_over(&mut self) {
        (self.chosen, self.is_reading, self.are_rows_stale) = (0, false, true);
        self.list = List::default();
    }

    fn choose(&mut self, place: usize) {
        let last = if self.are_rows_stale { place } else { self.list.rows.len().saturating_sub(1) };
        (self.chosen, self.preview, self.scroll) = (place.min(last), None, None);
    }

    /// After a change the same item stays chosen, wherever it has moved.
    fn relist(&mut self, app: &App) -> Result<()> {
        if !std::mem::take(&mut self.are_rows_stale) {
            return Ok(());
        }
        let chosen = self.item().map(|item| item.id);
        self.preview = None;
        self.list = self.tab.list(app, self.search.text(), &mut self.backlog)?;
        let is_chosen = |row: &Row| chosen.is_some() && row.item().map(|item| item.id) == chosen;
        self.choose(self.list.rows.iter().position(is_chosen).unwrap_or(self.chosen));
        Ok(())
    }

    fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.notice = error.to_string();
        }
    }
}

fn command(key: KeyEvent) -> Option<char> {
    key.code.as_char().filter(|_| key.modifiers == KeyModifiers::CONTROL)
}
