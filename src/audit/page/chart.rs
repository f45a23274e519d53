//! The context's size over a session, as positions in percent of a drawing of any size.
//!
//! Each measurement is one step along, since by the clock a night's pause would flatten the work.

use crate::audit::report::{Audit, Timeline};
use crate::items::wording::thousands;
use crate::model::Time;

/// Two compactions' numbers closer than this, in percent, would overlap on a phone.
const LABEL_ROOM: f64 = 6.0;

pub struct Chart {
    /// The `points` of an SVG polyline.
    pub line: String,
    /// The size at the top edge.
    pub peak: String,
    pub start: Time,
    pub end: Time,
    pub compactions: Vec<Tick>,
    pub sweeps: Vec<f64>,
}

pub struct Tick {
    pub x: f64,
    pub has_label: bool,
}

impl Chart {
    /// Nothing, if the transcript gives too few sizes to draw a line.
    pub fn new(timeline: &Timeline, audits: &[Audit]) -> Option<Self> {
        let mut sizes = timeline.samples.clone();
        // A prompt repeats the size at the reply before it.
        sizes.dedup_by_key(|(_, tokens)| *tokens);
        for audit in audits {
            let around = [audit.tokens_before, audit.tokens_after].into_iter().flatten();
            sizes.extend(around.map(|tokens| (audit.at, tokens)));
        }
        sizes.sort_by_key(|(at, _)| *at);
        let mut steps: Vec<_> = sizes.iter().map(|(at, _)| *at).collect();
        steps.dedup();
        let &[start, .., end] = steps.as_slice() else { return None };
        let peak = sizes.iter().map(|(_, tokens)| *tokens).max().filter(|peak| *peak > 0)?;

        let last_step = (steps.len() - 1) as f64;
        let x = |at: Time| match steps.binary_search(&at) {
            Ok(step) => percent(step as f64, last_step),
            Err(next) => percent(next as f64 - 0.5, last_step),
        };
        let point = |&(at, tokens): &(Time, u64)| {
            format!("{},{}", x(at), percent((peak - tokens) as f64, peak as f64))
        };
        Some(Self {
            line: sizes.iter().map(point).collect::<Vec<_>>().join(" "),
            peak: thousands(peak),
            start,
            end,
            compactions: ticks(audits.iter().map(|audit| x(audit.at))),
            sweeps: timeline.sweeps.iter().map(|at| x(*at)).collect(),
        })
    }
}

fn ticks(positions: impl Iterator<Item = f64>) -> Vec<Tick> {
    let mut free_from = 0.0;
    let tick = |x| {
        let has_label = x >= free_from;
        if has_label {
            free_from = x + LABEL_ROOM;
        }
        Tick { x, has_label }
    };
    positions.map(tick).collect()
}

/// To two decimals, which is finer than a pixel.
fn percent(part: f64, whole: f64) -> f64 {
    ((part / whole).clamp(0.0, 1.0) * 10_000.0).round() / 100.0
}
